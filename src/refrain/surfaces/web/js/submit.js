// Enter makes a field commit its text, at which a page may change it, and submits the form in the same breath. This
// holds such a submit back until Python has read the fields again.

/** @type {{before?: Map<El, string>, resume?: () => void} | null} */ let hold = null;
/** @type {(() => void) | undefined} */ let resumeHeld;

/** @param {El} field */
const contentOf = (field) => `${valueOf(field)} ${checkedOf(field)}`;

/** Says whether the focus is in a form, so that the next key may submit it. */
function holdSubmit() {
  hold = focused()?.form ? {} : null;
  return !!hold;
}

addEventListener("keydown", (event) => {
  const form = event.isTrusted && hold && focused()?.form;
  // A page may turn a password into its digest as it is sent.
  const fields = form ? within(form, FIELD).filter((field) => !isPassword(field)) : [];
  if (hold && form) hold.before = new Map(fields.map((field) => [field, contentOf(field)]));
}, true);

/** @param {Event} event @param {() => void} resume */
function holdIfChanged(event, resume) {
  if (!hold?.before) return;
  memos = new Map();
  const changed = [...hold.before].filter(([field, content]) => contentOf(field) !== content).map(([field]) => field);
  hold.before = undefined; // from here on, the form's own handlers may prepare its fields for sending
  const wasSentAlready = () => changed.every((field) => !valueOf(field)) && askHook("notes")?.calls.length;
  if (!changed.length || wasSentAlready()) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  hold.resume = resume;
}

addEventListener("click", (event) => {
  const button = /** @type {El} */ (event.composedPath()[0]);
  if (hold && isElement(button) && isSubmit(button)) holdIfChanged(event, () => button.click());
}, true);
addEventListener("submit", (event) => {
  holdIfChanged(event, () => HTMLFormElement.prototype.requestSubmit.call(event.target, event.submitter));
}, true);
addEventListener("keyup", () => hold && (hold.before = undefined), true);

/** Says whether a submit was held. */
function endHold() {
  resumeHeld = hold?.resume;
  hold = null;
  return !!resumeHeld;
}

const resumeSubmit = () => resumeHeld?.();
