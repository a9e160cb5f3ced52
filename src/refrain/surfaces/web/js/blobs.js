// Takes the Blobs and Files out of an origin's IndexedDB, or puts them back. `blobs.py` calls it on a blank page of that origin.

/** @typedef {{type: string, base64: string, name?: string, lastModified?: number}} SavedBlob */

/**
 * Each is known by its database, store, key and path inside the record.
 * @param {Record<string, SavedBlob> | null} saved those to put back, or null to gather them
 */
async function carryBlobs(saved) {
  /** @type {[string, Blob][]} */ const found = [];

  /** Gives the value with its saved Blobs in place. @param {any} value @param {unknown[]} path @param {Set<unknown>} seen @returns {any} */
  function visit(value, path, seen) {
    if (typeof value !== "object" || !value || ArrayBuffer.isView(value) || seen.has(value)) return value;
    const place = JSON.stringify(path), kept = saved?.[place];
    if (value instanceof Blob) found.push([place, value]);
    if (kept) {
      const bytes = Uint8Array.from(atob(kept.base64), (letter) => letter.charCodeAt(0));
      return kept.name === undefined ? new Blob([bytes], kept) : new File([bytes], kept.name, kept);
    }
    seen.add(value);
    if (value instanceof Set) return new Set([...value].map((item, at) => visit(item, [...path, at], seen)));
    if (value instanceof Map) return new Map([...value].map(([key, item], at) => [key, visit(item, [...path, at], seen)]));
    for (const key of Object.keys(value)) value[key] = visit(value[key], [...path, key], seen);
    return value;
  }

  const records = new Set(Object.keys(saved ?? {}).map((place) => JSON.stringify(JSON.parse(place).slice(0, 3))));
  for (const { name = "" } of await indexedDB.databases()) {
    const opening = indexedDB.open(name);
    await new Promise((resolve, reject) => Object.assign(opening, { onsuccess: resolve, onerror: () => reject(opening.error) }));
    for (const store of opening.result.objectStoreNames) {
      const transaction = opening.result.transaction(store, saved ? "readwrite" : "readonly");
      const walking = transaction.objectStore(store).openCursor();
      walking.onsuccess = () => {
        const cursor = walking.result, record = [name, store, cursor?.primaryKey];
        if (cursor && !saved) visit(cursor.value, record, new Set());
        else if (cursor && records.has(JSON.stringify(record))) cursor.update(visit(cursor.value, record, new Set()));
        cursor?.continue();
      };
      await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }));
    }
    opening.result.close();
  }

  /** @param {Blob} blob @returns {Promise<SavedBlob>} */
  const described = (blob) => new Promise((resolve, reject) => {
    const reader = new FileReader(), about = blob instanceof File ? { name: blob.name, lastModified: blob.lastModified } : {};
    reader.onload = () => resolve({ type: blob.type, base64: String(reader.result).split("base64,").at(-1) ?? "", ...about });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
  return Object.fromEntries(await Promise.all(found.map(async ([place, blob]) => [place, await described(blob)])));
}
