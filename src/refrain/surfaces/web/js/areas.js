// Gives the areas of image maps the boxes that the browser denies them, so that other scripts can take them for plain
// links. These prototypes belong to the isolated world, so the page sees none of it.

const AREA_SAMPLES = 24; // across and down

/** @param {HTMLAreaElement} area */
function imageOf(area) {
  const map = area.closest("map"), root = /** @type {Document} */ (area.getRootNode());
  const names = map ? [map.name, map.id].filter(Boolean) : [];
  const images = /** @type {HTMLImageElement[]} */ ([...root.querySelectorAll("img[usemap]")]);
  return images.find((image) => names.includes(image.useMap.replace(/^.*?#/, "")) && image.checkVisibility({ visibilityProperty: true }));
}

/** Its outline and its bounds, in the image's own pixels. @param {HTMLAreaElement} area @param {HTMLImageElement} image */
function shapeOf(area, image) {
  const path = new Path2D(), kind = area.shape.toLowerCase();
  let numbers = kind === "default" ? [0, 0, image.offsetWidth, image.offsetHeight] : (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const [a = 0, b = 0, c = 0, d = 0] = numbers;
  if (kind.startsWith("circ")) {
    path.arc(a, b, Math.abs(c), 0, 2 * Math.PI);
    numbers = [a - c, b - c, a + c, b + c];
  } else if (kind.startsWith("poly")) {
    for (let at = 0; at + 1 < numbers.length; at += 2) path.lineTo(numbers[at], numbers[at + 1]);
  } else {
    path.rect(a, b, c - a, d - b);
    numbers = [a, b, c, d];
  }
  const xs = numbers.filter((_, at) => at % 2 === 0), ys = numbers.filter((_, at) => at % 2);
  const left = Math.max(Math.min(...xs), 0), top = Math.max(Math.min(...ys), 0);
  const right = Math.min(Math.max(...xs), image.offsetWidth), bottom = Math.min(Math.max(...ys), image.offsetHeight);
  return { path, bounds: right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : new DOMRect() };
}

/** @param {DOMRect} own @param {HTMLImageElement} image */
function placedOn(own, image) {
  const box = image.getBoundingClientRect(), scale = box.width / image.offsetWidth || 1;
  return new DOMRect(box.left + own.left * scale, box.top + own.top * scale, own.width * scale, own.height * scale);
}

/** Small boxes that lie in the area and in no earlier one, since the first that fits takes a click. @param {HTMLAreaElement} area */
function spotsIn(area) {
  const image = imageOf(area), pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!image || !pen) return [];
  const { path, bounds } = shapeOf(area, image), all = [.../** @type {Element} */ (area.closest("map")).querySelectorAll("area")];
  const earlier = all.slice(0, all.indexOf(area)).map((other) => shapeOf(other, image).path);
  const shares = Array.from({ length: AREA_SAMPLES }, (_, at) => (at + 0.5) / AREA_SAMPLES);
  const spots = shares.flatMap((down) => shares.map((across) => ({ x: bounds.left + across * bounds.width, y: bounds.top + down * bounds.height })))
    .filter(({ x, y }) => pen.isPointInPath(path, x, y, "evenodd") && !earlier.some((other) => pen.isPointInPath(other, x, y, "evenodd")));
  const picks = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4].map((share) => spots[Math.floor(share * (spots.length - 1))]);
  return spots.length ? picks.map(({ x, y }) => placedOn(new DOMRect(x - 1, y - 1, 2, 2), image)) : [];
}

// Each is assigned by its name, which scripts.py may respell: see builtins.js.
HTMLAreaElement.prototype.checkVisibility = function () {
  return !!imageOf(this);
};

HTMLAreaElement.prototype.getBoundingClientRect = function () {
  const image = imageOf(this);
  return image ? placedOn(shapeOf(this, image).bounds, image) : new DOMRect();
};

HTMLAreaElement.prototype.getClientRects = function () {
  return /** @type {any} */ (spotsIn(this));
};

HTMLAreaElement.prototype.scrollIntoView = function (/** @type {any} */ options) {
  imageOf(this)?.scrollIntoView(options);
  // The image may be larger than the window, or than a box that scrolls it.
  for (const box of ancestry(imageOf(this) ?? null).slice(1)) {
    const [spot] = spotsIn(this), isPage = box === document.scrollingElement;
    const view = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : box.getBoundingClientRect();
    if (!spot || (spot.left > view.left && spot.right < view.right && spot.top > view.top && spot.bottom < view.bottom)) continue;
    box.scrollBy({ left: spot.left - view.left - view.width / 2, top: spot.top - view.top - view.height / 2, behavior: "instant" });
  }
};
