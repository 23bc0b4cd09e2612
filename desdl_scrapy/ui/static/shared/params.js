// A script's PARAMs as fields. Passwords stay out of every document, so a reload forgets them.
import { field } from "./controls.js";

const remembered = new Map(); // by the folder of the site

export const rememberArguments = (folder, secrets) =>
  remembered.set(folder, { ...knownArguments(folder), ...secrets });
export const knownArguments = (folder) => remembered.get(folder) ?? {};

export function paramFields(folder, params) {
  return params.map((param) =>
    field(
      param.name,
      {
        name: `param ${param.name}`,
        type: param.isSecret ? "password" : "text",
        value: knownArguments(folder)[param.name],
        placeholder: param.default,
        required: param.isNeeded,
      },
      param.env &&
        (param.isSecret
          ? `Never stored. A scheduled run reads $${param.env}.`
          : `Or set $${param.env}.`),
    ),
  );
}

export function argumentsOf(folder, params, form) {
  const given = params
    .map((param) => [param, form.get(`param ${param.name}`)])
    .filter(([, value]) => value);
  const named = (entries) =>
    Object.fromEntries(entries.map(([param, value]) => [param.name, value]));
  rememberArguments(folder, named(given.filter(([param]) => param.isSecret)));
  return named(given);
}
