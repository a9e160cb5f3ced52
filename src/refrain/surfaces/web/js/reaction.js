// Lets a page react to an input. Some do so only as they draw: a dialog's `close` event, observers, animation frames.

const MORE_FRAMES = 3; // for a page that asks for one after another, as an endless animation does too
const MORE_MESSAGES = 12; // for one that posts one after another

/** @type {Promise<unknown> | null} The frame after the last input, until it is drawn. */ let frameDue = null;
/** @type {{isAction: boolean, calm?: number} | null} The input that has not been waited for. Text is no action. */
let pendingInput = null;
let postsAwaited = 0;

for (const type of "click contextmenu auxclick keydown change drop input".split(" ")) {
  addEventListener(type, () => {
    frameDue ??= nextFrame().then(() => (frameDue = null));
    pendingInput = { isAction: type !== "input" || !!pendingInput?.isAction };
  }, true);
}

/**
 * For a call that was sent along with an input, and may have overtaken it. Returns once the page has handled `count`
 * events of this type, or `inputSent` has said that no more will come.
 * @param {string} type @param {number} count @param {number} calm as in a Gesture
 */
async function awaitInput(type, count, calm) {
  const own = /** @type {Guard} */ (guard);
  const isOver = () => own.sent === type || (!SCRIPTS_DISABLED && own.arrived.filter((each) => each === type).length >= count);
  if (!isOver()) {
    await new Promise((done) => (own.wake = () => isOver() && done(0)));
    await nextTask(); // the page's own listeners come after ours
    if (guard !== own) throw new Error("a later step has begun");
  }
  if (pendingInput) pendingInput.calm = calm;
}

/** @param {string} type */
function inputSent(type) {
  if (guard) guard.sent = type;
  guard?.wake?.();
}

/** Lets the page have the messages that it has posted to itself. They take longer than a timer, so ours goes their way. */
async function awaitMessages() {
  for (let more = MORE_MESSAGES, posts; more && (posts = askHook("notes")?.posts) > postsAwaited; more--) {
    postsAwaited = posts;
    const { port1, port2 } = new MessageChannel();
    await new Promise((done) => ((port1.onmessage = done), port2.postMessage(0), setTimeout(done, 60)));
    port1.close();
    await nextTask();
  }
}

/**
 * Lets queued tasks run, and waits for the frames of the last input. Most of a form's steps are fills, so text gets
 * a frame only if the page asks for one, or `fully`: before the form is submitted.
 * @param {boolean} fully
 */
async function awaitReaction(fully) {
  const input = pendingInput;
  if (fully || input?.isAction) {
    await frameDue;
    await nextTask(); // a frame ends by queueing the callbacks of intersection observers, which come after this task
    await awaitMessages();
  }
  await nextTask();
  for (let more = input || fully ? MORE_FRAMES : 0; more && askHook("notes")?.drawing; more--) {
    await nextFrame();
    await nextTask();
  }
  const untilCalm = input?.calm ? lastMutation + input.calm * 1000 - performance.now() : 0;
  if (untilCalm > 0 && !SCRIPTS_DISABLED) await new Promise((done) => setTimeout(done, Math.ceil(untilCalm)));
  if (pendingInput === input) pendingInput = null; // only now, since a call that a dialog has cut off may wait here too
}
