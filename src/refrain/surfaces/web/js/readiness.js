// Tells a page that is still being put together from one that can be used.

const FEW_WORDS = 60; // characters
const PICTURES = "canvas,iframe,video,embed,object";

/** @type {WeakSet<object>} The spinners that showed before the step, and so are not its doing. */ let spinnersBefore = new WeakSet();

/** What shows that the page is at work: progress bars with no end, and shapes with no text that move on and on. */
function spinners() {
  const endless = roots().flatMap((root) => root.getAnimations().slice(0, 100)).flatMap((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect), timing = effect?.getComputedTiming();
    const isBrisk = animation.playState === "running" && timing?.iterations === Infinity && Number(timing.duration) <= 3000;
    return isBrisk && effect?.target ? [/** @type {El} */ (effect.target)] : [];
  });
  const bars = everywhere("progress:indeterminate,[role=progressbar]:not([aria-valuenow])").slice(0, 20);
  return [...endless.filter((el) => !textOf(el, undefined, 1)), ...bars].filter((el) => {
    const box = el.getBoundingClientRect();
    return box.width > 8 && box.top < innerHeight && box.bottom > 0 && el.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  });
}

const noteSpinners = () => void (spinnersBefore = new WeakSet(spinners()));

/** The opaque box that lies over all of the window, if there is one. */
function screenOverPage() {
  return ancestry(elementAt(innerWidth / 2, innerHeight / 2)).findLast((el) => {
    const { position, backgroundColor } = styleOf(el), box = el.getBoundingClientRect();
    const fills = box.width >= innerWidth - 20 && box.height >= innerHeight - 20 && !el.matches("html,body");
    return fills && /^(fixed|absolute)$/.test(position) && backgroundColor.startsWith("rgb(")
      && holds(el, elementAt(2, 2)) && holds(el, elementAt(innerWidth - 25, innerHeight - 25));
  });
}

/** Whether a text says no more than "Please wait…". @param {string} text */
const onlyAsksToWait = (text) => /^[\p{L}\p{N}]+( \S+){0,2} ?(…|\.\.\.)$/u.test(text);

/**
 * How a page looks that may not be ready; null for any other. "splash": all that shows is a sign of waiting. "blank":
 * nothing shows. "partial": a few words do, or a new spinner beside other things. `speaks` if it may be an answer.
 * @param {Message[]} messages
 */
function unreadiness(messages) {
  if (window !== top || !(document.body instanceof HTMLBodyElement) || !document.scripts.length) return null;
  const face = screenOverPage() ?? /** @type {El} */ (document.body);
  const isUsable = everywhere(`${CONTROLS},${PICTURES}`).some((el) => visible(el) && !isUnseen(el) && holds(face, el));
  const turning = spinners(), text = isUsable ? "" : textOf(face, isUnseen, FEW_WORDS);
  const speaks = [text, ...messages.filter(({ fresh }) => fresh).map((each) => each.text)].some((each) => each && !onlyAsksToWait(each));
  if (isUsable || text.length === FEW_WORDS) return turning.some((el) => !spinnersBefore.has(el)) ? { look: "partial", speaks } : null;
  return { look: turning.length || /(…|\.\.\.)$/.test(text) ? "splash" : text ? "partial" : "blank", speaks };
}
