// See canvas.py for the options.
const WORDS = {
  en: {
    title: "Dispatch desk", save: "Save", saveAs: "Save as", open: "Open", confirm: "Confirm",
    proceed: "Confirm and continue", cancel: "Cancel", name: "Name", city: "City", search: "Search orders",
    submit: "Submit", customer: "Customer", owner: "Owner", amount: "Amount", edit: "Edit", delete: "Delete",
    total: "Total", parcel: "Parcel", outbox: "Outbox", archive: "Archive", status: "Status", ready: "Ready",
    done: "Done", help: "Help", choose: "Choose", basic: "Basic plan", plus: "Plus plan",
    rows: ["Alice", "Bob", "Bobby", "Row 13", "Row 18"], owners: ["Sales", "Support"],
  },
  zh: {
    title: "发货工作台", save: "保存", saveAs: "另存为", open: "打开", confirm: "确认", proceed: "确认并继续",
    cancel: "取消", name: "姓名", city: "城市", search: "搜索订单", submit: "提交", customer: "客户", owner: "负责人",
    amount: "金额", edit: "编辑", delete: "删除", total: "合计", parcel: "包裹", outbox: "发件箱", archive: "归档",
    status: "状态", ready: "就绪", done: "完成", help: "帮助", choose: "选择", basic: "基础套餐", plus: "高级套餐",
    rows: ["张伟", "王芳", "王芳芳", "第13行", "第18行"], owners: ["销售部", "客服部"],
  },
};
const THEMES = {
  light: { paper: "#ffffff", ink: "#1c2430", faint: "#7a8494", line: "#c3cad4", face: "#eef1f5", accent: "#1f62d0" },
  dark: { paper: "#15181d", ink: "#e4e8ee", faint: "#8b95a5", line: "#454d5a", face: "#272d36", accent: "#3b78e0" },
};
// Strokes on a 16 by 16 grid. They come in pairs that look alike.
const ICONS = {
  plus: "M8 2V14M2 8H14", minus: "M2 8H14", up: "M8 14V2M3 7L8 2L13 7", down: "M8 2V14M3 9L8 14L13 9",
  zoomIn: "M12 7A5 5 0 1 1 2 7A5 5 0 1 1 12 7M11 11L15 15M4.5 7H9.5M7 4.5V9.5",
  zoomOut: "M12 7A5 5 0 1 1 2 7A5 5 0 1 1 12 7M11 11L15 15M4.5 7H9.5",
  close: "M3 3L13 13M13 3L3 13", flag: "M3 15V2H13L10 5.5L13 9H3",
};

const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
let options, words, colours, scale, things, state;

function show(query) {
  options = Object.fromEntries(new URLSearchParams(query));
  words = WORDS[options.lang ?? "en"];
  colours = THEMES[options.theme ?? "light"];
  scale = Number(options.scale ?? 1);
  state = { status: words.ready, focus: "", held: "", typed: { name: "", city: "", search: "" },
            removed: new Set(options.remove?.split(",")), rows: options.rows?.split(",") ?? words.rows };
  document.body.style.background = colours.paper;
  Object.assign(canvas, { width: 900 * scale * devicePixelRatio, height: 560 * scale * devicePixelRatio });
  Object.assign(canvas.style, { width: `${900 * scale}px`, height: `${560 * scale}px` });
  draw();
}

function targets() {
  return Object.fromEntries(things.map(({ id, box, label }) => [id, { box: box.map((n) => n * scale), label }]));
}

function text(what, x, y, { colour = colours.ink, size = 14, align = "left", weight = "" } = {}) {
  pen.font = `${weight} ${size}px ${options.font ?? "DejaVu Sans"}, "WenQuanYi Zen Hei", sans-serif`;
  Object.assign(pen, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.fillText(what, x, y);
  return pen.measureText(what).width;
}

function frame(box, fill, radius = 4) {
  Object.assign(pen, { fillStyle: fill, strokeStyle: colours.line, lineWidth: 1 });
  pen.beginPath();
  pen.roundRect(...box, radius);
  pen.fill();
  pen.stroke();
}

function present(id, box, label = "") {
  return !state.removed.has(id) && things.push({ id, box, label });
}

function button(id, label, x, y, primary = false) {
  const width = text(label, -999, -999) + 26, box = [x, y, width, 28];
  if (present(id, box, label)) {
    frame(box, primary ? colours.accent : colours.face);
    text(label, x + width / 2, y + 15, { align: "center", colour: primary ? "#fff" : colours.ink });
  }
  return width;
}

function icon(id, shape, x, y, framed = true) {
  if (!present(id, [x, y, 28, 28])) return;
  if (framed) frame([x, y, 28, 28], colours.face);
  pen.save();
  pen.translate(x + 6, y + 6);
  Object.assign(pen, { strokeStyle: colours.ink, lineWidth: 1.6, lineJoin: "round" });
  pen.stroke(new Path2D(ICONS[shape]));
  pen.restore();
}

function plain(id, label, x, y, style) {
  if (present(id, [x, y - 10, text(label, -999, -999, style), 20], label)) text(label, x, y, style);
}

function input(id, x, y, placeholder = "") {
  if (!present(id, [x, y, 170, 28], words[id])) return;
  frame([x, y, 170, 28], colours.paper, 2);
  const typed = state.typed[id];
  const width = text(typed || placeholder, x + 8, y + 15, { colour: typed ? colours.ink : colours.faint });
  if (state.focus === id) pen.fillRect(x + 9 + (typed ? width : -3), y + 5, 1, 19);
}

function draw() {
  let seed = Number(options.seed ?? 0);
  const moved = seed > 0;
  const random = () => (moved ? (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) / 2 ** 32 : 0);
  const shuffled = (list) => list.map((each) => [random(), each]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
  for (let turn = 0; turn < 4; turn++) random();
  things = [];
  pen.setTransform(scale * devicePixelRatio, 0, 0, scale * devicePixelRatio, 0, 0);
  pen.fillStyle = colours.paper;
  pen.fillRect(0, 0, 900, 560);
  text(words.title, 20, 24, { size: 20, weight: "bold" });

  let x = 20 + random() * 40, y = 48 + random() * 10;
  for (const id of shuffled(["open", "save", "saveAs"])) x += button(id, words[id], x, y, id === "save") + 10;
  x += 20 + random() * 60;
  for (const id of shuffled(["plus", "minus", "up", "down", "zoomIn", "zoomOut", "close"])) icon(id, id, (x += 36), y);

  const swapped = random() > 0.5, left = (swapped ? 300 : 20) + random() * 20, side = (swapped ? 20 : 620) + random() * 15;
  y = 112 + random() * 14;
  [["customer", 8], ["owner", 120], ["amount", 230]].forEach(([id, at]) => text(words[id], left + at, y, { weight: "bold" }));
  y += 16;
  for (const key of shuffled(state.rows)) {
    if (state.removed.has(`row:${key}`)) continue;
    const index = state.rows.indexOf(key);
    pen.fillStyle = colours.line;
    pen.fillRect(left, y, 550, 1);
    text(key, left + 8, y + 20);
    const owners = options.owners === "keys" ? state.rows : words.owners;
    text(owners[(index + 1) % owners.length], left + 120, y + 20);
    plain(`amount:${key}`, (Number(options.total ?? 120) * (index + 2) / 8).toFixed(2), left + 230, y + 20);
    button(`edit:${key}`, words.edit, left + 335, y + 5);
    button(`delete:${key}`, words.delete, left + 410, y + 5);
    icon(`flag:${key}`, "flag", left + 505, y + 5, false);
    y += 38;
  }
  pen.fillStyle = colours.line;
  pen.fillRect(left, y, 550, 1);
  text(words.total, left + 8, y + 22, { weight: "bold" });
  plain("total", Number(options.total ?? 120).toFixed(2), left + 120, y + 22);

  y = 104 + random() * 12;
  frame([side, y, 255, 232], colours.paper, 6);
  input("search", side + 70, y + 12, words.search);
  text(words.name, side + 12, y + 71);
  input("name", side + 70, y + 56);
  text(words.city, side + 70, y + 110);
  input("city", side + 70, y + 124);
  button("submit", words.submit, side + 70 + random() * 60, y + 180, true);

  y = 385 + random() * 8;
  shuffled(["basic", "plus"]).forEach((plan, index) => {
    frame([left + index * 150, y, 135, 84], colours.paper, 6);
    text(words[plan], left + index * 150 + 12, y + 20, { weight: "bold" });
    button(`choose:${plan}`, words.choose, left + index * 150 + 12, y + 44);
  });
  button("parcel", words.parcel, left + 340 + random() * 80, y + 10 + random() * 40);
  shuffled(["outbox", "archive"]).forEach((id, index) => {
    const box = [side + index * 130, y - 10, 120, 90];
    if (!present(id, box, words[id])) return;
    frame(box, colours.face, 8);
    text(words[id], box[0] + 60, box[1] + 45, { align: "center" });
  });

  x = 20 + random() * 300;
  for (const id of shuffled(["confirm", "proceed", "cancel"])) x += button(id, words[id], x, 488) + 12;
  plain("help", words.help, 780 + random() * 60, 24 + random() * 4, { colour: colours.accent });
  plain("status", `${words.status}: ${state.status}`, 20, 540);
  if (options.note) plain("note", options.note, 480, 540);
}

function under(event) {
  const x = event.offsetX / scale, y = event.offsetY / scale;
  return things.find(({ box }) => x >= box[0] && x <= box[0] + box[2] && y >= box[1] && y <= box[1] + box[3])?.id ?? "";
}

function did(what) {
  state.status = `${words.done} ${what}`;
  fetch("/told", { method: "POST", body: what });
}

const submit = () => did(`submit:${state.typed.name}|${state.typed.city}`);

canvas.onmousedown = (event) => { state.held = under(event); };
canvas.onmouseup = (event) => {
  const id = under(event), held = state.held;
  state.held = "";
  state.focus = id in state.typed ? id : "";
  state.selected = false;
  if (held === "parcel" && ["outbox", "archive"].includes(id)) did(`drop:parcel>${id}`);
  else if (id === "submit" && held === id) submit();
  else if (id && held === id && !state.focus) did(id);
  if (held === id && id.startsWith("delete:")) state.removed.add(id.replace("delete", "row"));
  draw();
};
canvas.onkeydown = (event) => {
  if (!state.focus) return;
  const kept = state.selected ? "" : state.typed[state.focus];
  if (event.ctrlKey || event.metaKey) state.selected ||= event.key === "a";
  else if (event.key === "Enter") submit();
  else if (["Backspace", "Delete"].includes(event.key) || [...event.key].length === 1) {
    const edits = { Backspace: [...kept].slice(0, -1).join(""), Delete: kept };
    state.typed[state.focus] = edits[event.key] ?? kept + event.key;
    state.selected = false;
  }
  event.preventDefault();
  draw();
};
show(location.search);
