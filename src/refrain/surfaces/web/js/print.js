// Masks the secrets that a PDF would hold although no picture shows them: those in its title and in its links.

/** @type {(() => void)[]} */ let unmaskings = [];

const printedLinks = () => everywhere("a[href],area[href]");

/** All that a PDF could hold as text. */
const allPrinted = () => [allText(), document.title, location.href, ...printedLinks().map((link) => link.href)].join("\n");

/** @param {string[]} secrets as the page spells them */
function maskForPrint(secrets) {
  const has = (/** @type {string} */ text) => secrets.some((secret) => text.includes(secret));
  const title = document.title;
  for (const link of printedLinks().filter((each) => has(String(each.href)))) {
    const href = attribute(link, "href");
    link.removeAttribute("href");
    unmaskings.push(() => link.setAttribute("href", href));
  }
  if (has(title) || (!title && has(location.href))) { // with no title, the address stands in for it
    document.title = "-";
    unmaskings.push(() => (document.title = title));
  }
  maskSecrets(secrets);
}

function unmaskAfterPrint() {
  unmaskSecrets();
  for (const undo of unmaskings.splice(0)) undo();
}
