// Notes the messages that the page has shown and the changes that it has made since a step began.

const MESSAGE_CLASS = /(^|[\s_-])(errors?(list|note|msg)?|invalid|danger|alert|warning|success|notice|notify|notification|messages?(list)?|msg|toast|snackbar|flash|feedback|status)($|[\s_-])/i;
const LIVE = "[role=alert],[role=status],[aria-live=polite],[aria-live=assertive],output";
const MESSAGE_WORDS = /error|invalid|danger|alert|warning|success|noti|message|msg|toast|snackbar|flash|feedback|status/i;
const MESSAGE = `${LIVE},${MESSAGE_WORDS.source.split("|").map((word) => `[class*=${word} i],[id*=${word} i]`)}`;

/** @typedef {{text: string, tone: string, live: boolean, warns: boolean, in_form: boolean, in_row: boolean, is_unseen: boolean, is_label: boolean, fresh?: boolean, gone?: boolean}} Message */

let mutations = 0;
let lastMutation = 0;
/** @type {Set<El>} */ let touched = new Set();
/** @type {Map<El, string>} */ let messagesBefore = new Map();
/** @type {Map<string, Message>} */ let messagesSince = new Map();
/** @type {string[]} */ let invalid = [];
let submitted = false;
let began = false;

/** @param {El} el */
function isMessage(el) {
  if (el.matches("html,body,form,table,tr,td,th,input,select,textarea,button,a,label:not([class*=error]),[aria-checked],[aria-pressed]")) return false;
  const marked = el.matches("[role=alert],[role=status],[aria-live],output") || MESSAGE_CLASS.test(`${attribute(el, "class")} ${attribute(el, "id")}`.replace(/([a-z])([A-Z])/g, "$1-$2"));
  const wraps = () => /error|invalid/i.test(attribute(el, "class")) && hasOwnText(el); // an error that holds its field
  return marked && (el.textContent ?? "").length < 4000 && (!el.querySelector("input:not([type=hidden]),select,textarea,table") || wraps())
    && visible(el) && !!textOf(el, isControl) && !foldedAway(el) && !isRequiredMark(el);
}

/** Whether it is the red star in a required field's label. A validator's star stands after its field. @param {El} el */
function isRequiredMark(el) {
  if (!/^\s*[*＊]\s*$/.test(el.textContent ?? "")) return false;
  const box = closest(el, "label,legend") ?? parentOf(el);
  const followsAField = !!box && within(box, FIELD).some((field) => field.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING);
  return !!box && !followsAField && (box.matches("label,legend") || hasOwnText(box) || !!box.querySelector("label"));
}

/** Whether it is in a part that is folded shut or pushed out of the window. A toast may only be on its way in. @param {El} el */
function foldedAway(el) {
  const isAway = isPutAway(el);
  if (isAway && overlayOf(el)?.querySelector(FIELD)) return true; // a drawer or a console, since a toast has no fields
  const cutOff = isAway || ancestry(el).slice(1).some((above) =>
    /hidden|clip|auto|scroll/.test(styleOf(above).overflowY) && !above.matches("html,body") && above.clientHeight === 0 && styleOf(el).position === "static");
  return cutOff && !closest(el, `${LIVE},[class*=toast i]`) && !ancestry(el).some((node) => node.getAnimations().length);
}

const FIELD = "input:not([type=hidden],[type=submit],[type=button]),select,textarea";

/** The fields that an error message is about: those that name it, or the few that share a small box with it. @param {El} message */
function fieldsBeside(message) {
  const id = attribute(message, "id") && CSS.escape(attribute(message, "id"));
  const naming = id ? everywhere(`[aria-describedby~="${id}"],[aria-errormessage~="${id}"]`).filter((el) => el.matches(FIELD)) : [];
  const box = ancestry(message).slice(0, 4).find((node) => node.querySelector(FIELD));
  const isSmall = box && !box.matches("form,body,main") && !box.querySelector("button,[type=submit]") && within(box, FIELD).length <= 3;
  return [...naming, ...(isSmall ? within(box, FIELD).slice(0, 1) : [])];
}

/** What a refusal changes: open dialogs, fields that are marked invalid, and how many fields hold text. @param {Map<El, Message>} messages */
function stateOfForms(messages) {
  const texts = everywhere("input:not([type=hidden],[type=checkbox],[type=radio],[type=submit],[type=button]),textarea").slice(0, 300);
  // Angular's own class is also on a required field that nobody has touched.
  const marked = everywhere("[aria-invalid=true],:is(input,select,textarea):is([class*=invalid i],[class*=error i])").slice(0, 30)
    .filter((el) => attribute(el, "aria-invalid") === "true" || /(^|[\s_-])(invalid|error)(\s|$)/i.test(attribute(el, "class").replaceAll("ng-invalid", "")));
  const beside = [...messages].filter(([, { tone, is_label }]) => tone === "error" && !is_label).slice(0, 30).flatMap(([el]) => fieldsBeside(el));
  return {
    forms: everywhere("form").slice(0, 30).filter(visible).map(formSignature),
    modals: everywhere(`${DIALOG},.modal`).slice(0, 30).filter(visible).map((el) => textOf(el, undefined, 200)).filter(Boolean),
    flagged: [...marked, ...beside].filter(visible).map((el) => nameOf(el) || el.name || "A field"),
    filled: texts.filter((el) => el.value && !/^(password|file)$/.test(el.type)).length,
    password: texts.some((el) => el.type === "password" && visible(el)),
  };
}

const LABELLED_PLACE = "dd,h1,h2,h3,h4,h5,h6,[role=heading],[role=tab],nav,a";

/** Whether it names a state, as a badge does: a few words that are drawn as a pill, or are a part of a line. @param {El} el @param {string} text */
function isLabel(el, text) {
  const parent = parentOf(el), style = styleOf(el);
  if (!parent || text.length > 40 || text.split(" ").length > 4 || /[.!。！]$/.test(text)) return false;
  if (closest(el, "[role=alert]") || /error|invalid/i.test(attribute(el, "class")) || floats(el) || isMessage(parent)) return false;
  const picksItsRow = (/** @type {El} */ field) => field.type === "checkbox" && !!closest(field, TABLE_ROW);
  if (!fieldsBeside(el).every(picksItsRow)) return false;
  const isInline = style.display.startsWith("inline");
  const isInALine = isInline || (styleOf(parent).display.endsWith("flex") && styleOf(parent).flexDirection === "row");
  const sharesItsLine = isInALine && [...childrenOf(parent)].some((other) => other !== el
    && (isElement(other) ? !isControl(other) && (!isInline || styleOf(other).display.startsWith("inline")) && !!textOf(other, isControl, 20) : !!other.nodeValue?.trim()));
  const isAPill = isInline && style.backgroundColor !== "rgba(0, 0, 0, 0)";
  return isAPill || sharesItsLine || !!closest(el, LABELLED_PLACE);
}

/** @param {El} el @returns {Message} */
function messageOf(el) {
  const marks = [el, parentOf(el)].map((node) => (node ? `${attribute(node, "class")} ${attribute(node, "id")}` : ""));
  const toned = (/** @type {string} */ mark) => (/error|invalid|danger|fail/i.test(mark) ? "error" : /success/i.test(mark) ? "success" : "");
  const form = closest(el, "form");
  const beside = parentOf(el)?.querySelector("[aria-invalid=true]");
  const text = textOf(el, (part) => part.matches("button,[role=button],label:has(input)"), 500);
  const label = isLabel(el, text);
  return {
    text,
    tone: toned(marks[0]) || toned(marks[1]) || (beside ? "error" : closest(el, "[role=alert]") ? "alert" : ""),
    live: !!closest(el, "[role=status],[role=alert],[aria-live],[class*=toast i],[class*=snackbar i],[class*=flash i]"),
    warns: /warn|negative/i.test(`${marks} ${attribute(closest(el, "[role=alert]") ?? el, "class")}`),
    is_unseen: ancestry(el).slice(0, 3).some(isUnseen),
    in_form: !!form || !!beside,
    in_row: (!form || label) && !!closest(el, `${TABLE_ROW},article`),
    is_label: label,
  };
}

/** The messages that show, leaving out boxes that only gather other messages. @param {El[]} pool @returns {Map<El, Message>} */
function messagesAmong(pool) {
  const boxes = pool.slice(0, 1000).filter(isMessage);
  const whole = boxes.filter((el) => hasOwnText(el) || !boxes.some((other) => other !== el && el.contains(other) && textOf(other)));
  const outermost = whole.filter((el) => !whole.some((other) => other !== el && other.contains(el)));
  return new Map(outermost.map((el) => /** @type {[El, Message]} */ ([el, messageOf(el)])).filter(([, { text }]) => text).slice(0, 60));
}

// The same elements as MESSAGE selects, found several times faster.
const messagesNow = () => messagesAmong(everywhere("[class],[id],[role],[aria-live],output")
  .filter((el) => MESSAGE_WORDS.test(`${attribute(el, "class")} ${attribute(el, "id")}`) || el.matches(LIVE)));

const observer = new MutationObserver((records) => {
  mutations += 1;
  lastMutation = performance.now();
  memos = new Map();
  /** @type {Set<El>} */ const suspects = new Set();
  for (const record of records.slice(0, 500)) {
    const holder = isElement(record.target) ? record.target : parentOf(record.target);
    const added = [...record.addedNodes].filter(isElement);
    for (const el of added.length ? added : holder ? [holder] : []) {
      if (touched.size < 2000) touched.add(el);
      if (record.type === "attributes" || !began) continue;
      for (const box of [closest(el, MESSAGE), ...(added.length ? within(el, MESSAGE).slice(0, 20) : [])]) if (box) suspects.add(box);
    }
  }
  // A toast may be gone again before anyone asks.
  for (const [el, message] of messagesAmong([...suspects].filter((el) => el.isConnected))) {
    if (messagesSince.size < 60) messagesSince.set(message.text, message);
    if (messagesBefore.get(el) === message.text && message.tone !== "error") messagesBefore.delete(el); // said again
  }
});

/** @type {WeakSet<object>} */ const observed = new WeakSet();
function observeRoots() {
  for (const root of roots().filter((root) => !observed.has(root))) {
    observed.add(root);
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "hidden", "open", "disabled", "aria-hidden", "aria-expanded"] });
    root.addEventListener("submit", () => (submitted = true), true);
    root.addEventListener("invalid", (event) => {
      const el = /** @type {El} */ (event.target);
      // A page that only asks whether a field is valid fires this too; a blocked submit moves the focus there.
      setTimeout(() => {
        if (focused() === el && !submitted && guard?.el !== el || (guard?.keys && el.form && !submitted)) {
          invalid.push(`${nameOf(el) || nearOf(el)[0] || el.name || "A field"}: ${el.validationMessage}`.replace("::", ":"));
        }
      });
    }, true);
  }
}

/** A step begins: from here on, what the page does is the step's doing. Gives the hook's notes up to now. */
function begin() {
  observeRoots();
  noteSpinners();
  noteHeld();
  const messages = messagesNow();
  messagesBefore = new Map([...messages].map(([el, { text }]) => [el, text]));
  [messagesSince, touched, invalid, submitted, began] = [new Map(), new Set(), [], false, true];
  return { hook: askHook("begin"), messages: [...messagesBefore.values()], url: location.href, state_of_forms: stateOfForms(messages) };
}

/** Ends as the top page has loaded, or after a moment. A look before that takes time from it, and settles nothing. */
const loading = new Promise((done) => {
  if (window !== top || document.readyState === "complete" || SCRIPTS_DISABLED) return done(0);
  addEventListener("load", done);
  setTimeout(done, 250);
});

/** Gives the page's status. With `barrier`, it first waits for the reaction to the last input. @param {boolean} barrier */
async function pageStatus(barrier) {
  if (barrier) await loading;
  if (barrier) await awaitReaction(false);
  return currentStatus();
}

function currentStatus() {
  memos = new Map();
  observeRoots();
  const messages = messagesNow();
  const showing = [...messages].map(([el, message]) => ({ ...message, fresh: messagesBefore.get(el) !== message.text }));
  const passed = [...messagesSince.values()].filter(({ text }) => !showing.some((message) => message.text === text));
  return {
    document: DOCUMENT_ID,
    began,
    state: document.readyState,
    cached: performance.getEntriesByType("navigation").some((entry) => /** @type {PerformanceResourceTiming} */ (entry).transferSize === 0),
    age: performance.now() / 1000,
    calm: (performance.now() - lastMutation) / 1000,
    spinning: everywhere("[aria-busy=true]").some(visible),
    unready: unreadiness(showing),
    hook: askHook("notes"),
    page: pageFacts(),
    messages: [...passed.map((message) => ({ ...message, fresh: true, gone: true })), ...showing],
    changed: touched.size > 0,
    edited: hasChangedAControl(),
    state_of_forms: stateOfForms(messages),
    invalid,
    submitted,
  };
}

/** The text of `whole`, less the lines of these boxes in it. @param {El[]} boxes @param {El | null} whole */
function withoutLinesOf(boxes, whole) {
  const text = whole ? whole.innerText ?? textOf(whole, undefined, 100000) : "";
  return boxes.reduce((rest, box) => {
    const own = box.innerText?.trim(), asLines = `\n${own}\n`;
    return !own ? rest : rest.includes(asLines) ? rest.replace(asLines, "\n") : rest.replace(own, "");
  }, `\n${text}\n`).slice(1, -1);
}

/** All that the page shows as text, a line for each block. @param {string | null} handle only this element's */
function shownText(handle) {
  const el = handle ? nodeOf(handle) : null;
  if (handle) return el ? readText(el) : null;
  const hosted = roots().slice(1).map((root) => /** @type {El} */ (/** @type {ShadowRoot} */ (root).host)).filter(rendered);
  const buttons = everywhere("input[type=submit],input[type=button]").filter(visible).map((button) => button.value);
  const boxes = everywhere(MESSAGE).slice(0, 200).filter((box) => rendered(box) && foldedAway(box));
  const folded = [...everywhere("div,section,ul,ol,aside,nav,p,pre,form,fieldset").filter(isShut).slice(0, 200), ...boxes];
  const outermost = folded.filter((box) => !folded.some((other) => other !== box && other.contains(box)));
  const shown = withoutLinesOf([...new Set(outermost)], /** @type {El | null} */ (document.body ?? document.documentElement));
  return [shown, ...hosted.map((host) => textOf(host, undefined, 100000)), ...buttons].join("\n");
}

let lastText = { id: "", text: "" };

/** The page's text, which is left out if the caller has it under one of these ids. @param {string[]} known */
function pageText(known) {
  const text = String(shownText(null));
  if (!lastText.id || text !== lastText.text) lastText = { id: `${DOCUMENT_ID}:${++handleCount}`, text };
  return known.includes(lastText.id) ? { id: lastText.id } : lastText;
}
