// Reads what was typed into the copy of a page.

export const isSubmitter = (element) =>
  element.localName === "form" || /^(submit|image)$/.test(element.type);

// The changed controls of the element's form, or those in no form, as { node, value }.
export function entriesFor(copy, element) {
  const form = element.localName === "form" ? element : element.form;
  const controls = [...copy.document.querySelectorAll("input, select, textarea")].filter(
    (each) => each.form === (form ?? null),
  );
  const isBox = (control) => /^(checkbox|radio)$/.test(control.type);
  const entry = (control, value) => ({ node: copy.numberOf(control), value });
  return controls.flatMap((control) => {
    if (isBox(control)) {
      // The values given for a name are all that it has, so a group is given whole.
      const group = controls.filter(
        (each) => each === control || (isBox(each) && each.name && each.name === control.name),
      );
      if (group.every((each) => each.checked === each.defaultChecked)) return [];
      if (control.checked) return [entry(control, control.value)];
      return control === group[0] && !group.some((each) => each.checked)
        ? [entry(control, "")]
        : [];
    }
    if (control.localName === "select") {
      const marked = [...control.options].filter((option) => option.defaultSelected);
      const defaults = marked.length || control.multiple ? marked : [control.options[0]];
      const chosen = [...control.selectedOptions];
      if (chosen.length === defaults.length && chosen.every((option) => defaults.includes(option)))
        return [];
      return chosen.map((option) => entry(control, option.value));
    }
    const isTyped = !/^(hidden|submit|image|button|reset|file)$/.test(control.type);
    return isTyped && control.value !== control.defaultValue ? [entry(control, control.value)] : [];
  });
}
