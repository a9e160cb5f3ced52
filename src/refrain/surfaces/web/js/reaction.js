// Lets a page react to an input. Some do so only as they draw: a dialog's `close` event, observers, animation frames.

const MORE_FRAMES = 3; // for a page that asks for one after another, as an endless animation does too

/** @type {Promise<unknown> | null} The frame after the last input, until it is drawn. */ let frameDue = null;
/** @type {"" | "text" | "action"} The most significant input that has not been waited for. */ let pendingInput = "";

for (const type of "click contextmenu auxclick keydown change drop input".split(" ")) {
  addEventListener(type, () => {
    frameDue ??= nextFrame().then(() => (frameDue = null));
    pendingInput = type === "input" ? pendingInput || "text" : "action";
  }, true);
}

/**
 * Lets queued tasks run, and waits for the frames of the last input. Most of a form's steps are fills, so text gets
 * a frame only if the page asks for one, or `fully`: before the form is submitted.
 * @param {boolean} fully
 */
async function awaitReaction(fully) {
  const input = pendingInput;
  pendingInput = "";
  if (fully || input === "action") await frameDue;
  await nextTask();
  for (let more = input || fully ? MORE_FRAMES : 0; more && askHook("notes")?.drawing; more--) {
    await nextFrame();
    await nextTask();
  }
}
