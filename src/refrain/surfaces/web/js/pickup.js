// The page's side of pickup.py: sees that a click has edited a control, and waits for the timers that may pick edits up.

const PICKUP_TIMEOUT = 4000; // milliseconds for a poll, and a debounce that it starts
const MOST_COMPARED = 1000;

/** @type {[El, string][]} What each control held as the step began. */
let heldBefore = [];

/** @param {El} el */
const heldNow = (el) => `${el.value} ${el.checked} ${attribute(el, "aria-pressed")} ${attribute(el, "aria-checked")}`;

function noteHeld() {
  heldBefore = everywhere("input,select,textarea,[aria-pressed],[aria-checked]").slice(0, MOST_COMPARED).map((el) => [el, heldNow(el)]);
}

const hasChangedAControl = () => heldBefore.some(([el, held]) => heldNow(el) !== held);

/** Says whether it had to wait. @param {number} editedAt when the last edit was over @param {number[]} typingSteps */
async function awaitPickup(editedAt, typingSteps) {
  const until = performance.now() + PICKUP_TIMEOUT, isDue = () => askHook(["pickup", editedAt, ...typingSteps].join(" "));
  if (!isDue()) return false;
  while (isDue() && performance.now() < until) await new Promise((resolve) => setTimeout(resolve, 5));
  return true;
}
