// A script's PARAMs as fields. Passwords stay out of every document, so a reload forgets them.
import { field } from "./overlays.js";

const passwords = new Map();

export const remember = (folder, secrets) =>
  passwords.set(folder, { ...known(folder), ...secrets });
export const known = (folder) => passwords.get(folder) ?? {};

export function paramFields(folder, params) {
  return params.map((param) =>
    field(
      param.name,
      {
        name: `param ${param.name}`,
        type: param.isSecret ? "password" : "text",
        value: known(folder)[param.name],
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
  remember(folder, named(given.filter(([param]) => param.isSecret)));
  return named(given);
}

// A folder's name for a site: "shop" for https://www.shop.example/.
export function siteNameOf(url) {
  const { hostname = "", pathname = "" } = URL.parse(url) ?? {};
  const named = /^(?:www\.)?(.+)\.[a-z][\w-]*$/.exec(hostname) ?? /^\/(\w+)\//.exec(pathname);
  return named?.[1].replaceAll(".", "-") ?? "site";
}
