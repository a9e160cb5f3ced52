// Lists the functions that Python may call. Every answer is JSON text, with the frames that the document shows where those are asked for.

/** @type {Record<string, (...args: any[]) => unknown>} */
const API = {
  begin, cancelInput, setDragged, choose, disarm, endSearch, gather, gatherLike, gatherOpeners, gatherOverlays, pointInParent, lookUp, outline, pageStatus,
  beginScan, scanOn, endScan, recall, rivals, scrollAs, scrollOn, shownText, pageText, prepareText, stateOf, allText, maskSecrets, unmaskSecrets, boxAroundHitPoint,
  boxesOf, pointedAt, setCaptureMuted, awaitInput, inputSent, awaitReaction,
  choicesOf, useList, leaveField, awaitPickup,
  statesOf, holdSubmit, resumeSubmit,
  attributeOf, allPrinted, maskForPrint, unmaskAfterPrint,
  prepare: prepareInput, selectInEditor, pasteInEditor, undoInEditor, editorState, partsOf, arrangement, dropZone, awaitRoomMade,
  twoFrames: async () => void (await nextFrame(), await nextFrame()),
};

/** These end with no wait and no change, so the next of them can use what they have worked out. */
const ONLY_READ = new Set(["pageStatus", "stateOf", "statesOf", "gather"]);

observeRoots();

/** @type {any} */ (globalThis)[Symbol.for("refrain.api")] = {
  node: nodeOf,
  files: chosenFiles,
  /** Makes the calls in turn. @param {[string, unknown[]][]} calls @param {boolean} withFrames */
  async call(calls, withFrames) {
    let answer;
    try {
      const values = [];
      for (const [at, [name, args]] of calls.entries()) {
        if (!(ONLY_READ.has(name) && ONLY_READ.has(calls[at - 1]?.[0]))) memos = new Map();
        const value = API[name](...args);
        values.push((value instanceof Promise ? await value : value) ?? null);
      }
      answer = { values, frames: withFrames ? frameHandles() : [] };
    } catch (error) {
      if (!(error instanceof DOMException && error.name === "SyntaxError")) throw error;
      answer = { malformed: error.message };
    }
    memos = new Map();
    return JSON.stringify(answer, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  },
};
