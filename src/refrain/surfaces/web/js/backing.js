// Waits for a page that copies typed text into a hidden field of its form by a timer. A quick submit would send the old text.

/** @type {Map<El, {text: string, fields: Map<El, string>}>} What was typed in each control, and what its backing fields held then. */
const uncopied = new Map();

/** @param {string} text which may be HTML */
const withoutMarkup = (text) => lettersAndDigits(text.replace(/<[^<>]*>|&#?\w+;/g, ""));

/** The hidden fields in which a control with this text may keep it for its form. @param {El} face @param {string} text */
function backingFieldsOf(face, text) {
  const box = closest(face, "form") ?? ancestry(face).slice(0, 4).at(-1) ?? face;
  return within(box, "textarea:is([name],[id]),input[type=hidden]")
    .filter((field) => isHiddenTextarea(field) || (field.type === "hidden" && withoutMarkup(field.value) === withoutMarkup(text)));
}

/** Says whether a control that is about to get `text` may have a backing field. @param {El} face @param {string} old @param {string} text */
function noteBackingFields(face, old, text) {
  const fields = [...(uncopied.get(face)?.fields.keys() ?? []), ...backingFieldsOf(face, old)];
  if (!fields.length || SCRIPTS_DISABLED) return false;
  uncopied.set(face, { text, fields: new Map(fields.map((field) => [field, field.value])) });
  askHook("typing");
  return true;
}

/** Waits until the typed texts are copied, or each timer that could do it has fired. Many pages copy only at a submit. */
async function awaitBackingFields() {
  const due = [...uncopied.values()], delay = askHook("longest timer");
  uncopied.clear();
  const areCopied = () => due.every(({ text, fields }) =>
    [...fields].some(([{ value }, old]) => value !== old && withoutMarkup(value) === withoutMarkup(text)));
  if (!delay || areCopied()) return;
  // Timers fire in the order in which they are due, so the page's comes before ours however busy the machine is.
  let isOver = false;
  setTimeout(() => (isOver = true), delay + 1);
  while (!isOver && !areCopied()) await nextFrame();
}
