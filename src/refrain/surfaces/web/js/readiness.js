// Tells a page that is still being put together from one that can be used.

const FEW_WORDS = 60; // characters
const PICTURES = "canvas,iframe,video,embed,object";
const TOP_BAR = 100; // pixels
const SHELL = "header,footer,nav,[role=banner],[role=contentinfo],[role=navigation],a[href^='#']:not([href='#'],[href*='/'])"; // and skip links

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

/** The opaque boxes that lie over all of the window, or all of it below a top bar, innermost first. */
function screensOverPage() {
  return ancestry(elementAt(innerWidth / 2, innerHeight / 2)).filter((el) => {
    const { position, backgroundColor, opacity } = styleOf(el), box = el.getBoundingClientRect();
    const fills = box.width >= innerWidth - 20 && box.top <= TOP_BAR && box.bottom >= innerHeight - 20 && !el.matches("html,body");
    const shows = opacity !== "0" || el.getAnimations().length > 0; // it may be fading in
    return fills && shows && /^(fixed|absolute)$/.test(position) && backgroundColor.startsWith("rgb(")
      && holds(el, elementAt(2, Math.max(0, box.top) + 2)) && holds(el, elementAt(innerWidth - 25, innerHeight - 25));
  });
}

/** Whether a screen hides all the things in its part of the window, and has none of its own. @param {El} screen @param {El[]} things */
function hidesAll(screen, things) {
  if (things.some((el) => holds(screen, el) && visible(el) && !isUnseen(el))) return false;
  const middles = things.slice(0, 300).filter(visible).map((el) => el.getBoundingClientRect()).map((box) => [box.x + box.width / 2, box.y + box.height / 2]);
  const hits = middles.filter(([, y]) => y > screen.getBoundingClientRect().top).map(([x, y]) => elementAt(x, y)).filter(Boolean);
  return hits.length > 0 && hits.every((hit) => holds(screen, hit));
}

/** Whether a new page has only the site's own bars and menus so far, and nothing between them. @param {El[]} things those to use or look at */
function isOnlyShell(things) {
  const isTrim = (/** @type {El} */ el) => el.matches(SHELL) || isUnseen(el);
  return !began && things.every((el) => ancestry(el).some(isTrim) || !visible(el)) && !textOf(/** @type {El} */ (document.body), isTrim, 1);
}

/** A busy machine takes long to run a page's scripts, and an application fetches more of them as it starts. */
function secondsSinceCodeCame() {
  const [loading] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const files = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  const arrivals = files.filter(({ name }) => /\.m?js($|\?)/.test(name)).map(({ responseEnd }) => responseEnd);
  return (performance.now() - Math.max(loading?.domContentLoadedEventEnd ?? 0, ...arrivals)) / 1000;
}

/** Whether a text says no more than "Please wait…". @param {string} text */
const onlyAsksToWait = (text) => /^[\p{L}\p{N}]+( \S+){0,2} ?(…|\.\.\.)$/u.test(text);

/**
 * How a page looks that may not be ready; null for any other. "splash": all that shows is a sign of waiting. "blank":
 * nothing shows. "shell": only the site's bars do. "partial": a few words do, or a new spinner beside other things.
 * `speaks` if it may be an answer. `age` is in seconds since its latest code came.
 * @param {Message[]} messages
 */
function unreadiness(messages) {
  if (window !== top || !(document.body instanceof HTMLBodyElement) || !document.scripts.length) return null;
  const things = everywhere(`${CONTROLS},${PICTURES}`), screens = screensOverPage(), cover = screens.find((each) => hidesAll(each, things));
  const face = cover ?? screens.findLast((each) => each.getBoundingClientRect().top <= 20) ?? /** @type {El} */ (document.body);
  const isUsable = things.some((el) => visible(el) && !isUnseen(el) && holds(face, el));
  const turning = spinners(), text = isUsable ? "" : textOf(face, isUnseen, FEW_WORDS);
  const speaks = [text, ...messages.filter(({ fresh }) => fresh).map((each) => each.text)].some((each) => each && !onlyAsksToWait(each));
  const signs = () => ({ speaks, spins: turning.length > 0, age: secondsSinceCodeCame() });
  if (isUsable && isOnlyShell(things)) return { look: "shell", ...signs() };
  if (isUsable || text.length === FEW_WORDS) return turning.some((el) => !spinnersBefore.has(el)) ? { look: "partial", ...signs() } : null;
  return { look: turning.length || (cover && !began) || /(…|\.\.\.)$/.test(text) ? "splash" : text ? "partial" : "blank", ...signs() };
}
