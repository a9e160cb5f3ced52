// The pages' client for the back end in library.py.

/** The job's name, which is also that of its page and its table. */
export const page = location.pathname.slice(1);
export const endpoint = `/api/${page}`;
export const root = document.getElementById("app");

export async function list(table = page, word = "") {
  return (await fetch(`/api/${table}?q=${encodeURIComponent(word)}`)).json();
}

/** Rejects with the back end's message if it refuses. */
async function write(method, address, fields) {
  const headers = { "Content-Type": "application/json" };
  const answer = await (await fetch(address, { method, headers, body: JSON.stringify(fields) })).json();
  if (!answer.ok) throw new Error(answer.message);
}

export const create = (fields) => write("POST", endpoint, fields);
export const update = (id, fields) => write("PATCH", `${endpoint}/${id}`, fields);
export const remove = (id) => write("DELETE", `${endpoint}/${id}`);

/** A date as YYYY-MM-DD, in the browser's time zone. */
export const isoDay = (date) => date.toLocaleDateString("sv");
