// What Python may call. Every answer is JSON text, with the frames that the document shows where those are asked for.

/** @type {Record<string, (...args: any[]) => unknown>} */
const API = {
  begin, callOff, carry, choose, disarm, endSearch, gather, gatherLike, gatherOpeners, gatherOverlays, liftPoint, lookUp, outline, prepare, pulse,
  readTable, recall, rivals, scrollAs, scrollOn, shownText, startTyping, stateOf, allText, veil, unveil, boxAbout,
  boxesOf, pointedAt, mind,
  twoFrames: async () => void (await nextFrame(), await nextFrame()),
};

observeRoots();

Object.assign(globalThis, {
  refrainNode: nodeOf,
  /** @param {string} name @param {unknown[]} args @param {boolean} withFrames */
  async refrainCall(name, args, withFrames) {
    memos = new Map();
    let answer;
    try {
      const value = API[name](...args);
      answer = { value: value instanceof Promise ? await value : value, frames: withFrames ? frameHandles() : [] };
    } catch (error) {
      if (!(error instanceof DOMException && error.name === "SyntaxError")) throw error;
      answer = { malformed: error.message };
    }
    memos = new Map();
    return JSON.stringify(answer, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  },
});
