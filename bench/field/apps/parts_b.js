import "handsontable/styles/handsontable.min.css";
import "handsontable/styles/ht-theme-main.min.css";
import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import Handsontable from "handsontable";
import { create, list, page, remove, root, update } from "./library.js";

function report(write, success) {
  const show = (role, color, textContent) => {
    const line = Object.assign(document.createElement("p"), { role, textContent, style: `color: ${color}` });
    document.getElementById("result").replaceChildren(line);
  };
  write.then(() => show("status", "green", success), ({ message }) => show("alert", "firebrick", message));
}

async function sheet() {
  root.innerHTML = `<h2>Receivables</h2><div id="result" style="height: 40px"></div><div id="sheet"></div>`;
  const table = new Handsontable(document.getElementById("sheet"), {
    data: await list(), themeName: "ht-theme-main", height: 420, width: 760, colWidths: [120, 260, 140, 120], rowHeaders: true,
    colHeaders: ["Invoice", "Customer", "Status", "Amount"],
    columns: [
      { data: "id", readOnly: true },
      { data: "customer", readOnly: true },
      { data: "status", readOnly: true },
      { data: "amount", type: "numeric", allowInvalid: false, className: "amount" },
    ],
    afterChange(changes) {
      for (const [row, field, , value] of changes ?? []) report(update(table.getDataAtRowProp(row, "id"), { [field]: value }), "Autosaved");
    },
    licenseKey: "non-commercial-and-evaluation",
  });
}

async function withLayui(html) {
  root.innerHTML = html;
  document.documentElement.lang = "zh-CN";
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/node_modules/layui/dist/css/layui.css" }));
  await new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: "/node_modules/layui/dist/layui.js", onload })));
  await new Promise((ready) => layui.use(ready));
  return layui;
}
const toast = (write, success) => write.then(() => layui.layer.msg(success, { icon: 1 }), ({ message }) => layui.layer.msg(message, { icon: 2 }));

const pages = {
  tiptap() {
    root.innerHTML = `<style>.tiptap { border: 1px solid #999; min-height: 160px; padding: 0 12px; width: 640px }</style>
      <h2>Reply to the customer</h2><div id="result"></div><p><label>Ticket <input id="ticket"></label></p>
      <p><button id="bold">Bold</button></p><div id="editor"></div><p><button id="send">Send reply</button></p>`;
    const editor = new Editor({ element: document.getElementById("editor"), extensions: [StarterKit], content: "<p>Hello,</p><p>Kind regards</p>" });
    document.getElementById("bold").onclick = () => editor.chain().focus().toggleBold().run();
    document.getElementById("send").onclick = () =>
      report(create({ ticket: document.getElementById("ticket").value, text: editor.getText({ blockSeparator: "\n" }).trim() }), "Your reply was sent.");
  },

  "sheet-read": sheet,
  "sheet-edit": sheet,

  async "layui-form"() {
    const item = (label, control) => `<div class="layui-form-item"><label class="layui-form-label">${label}</label><div class="layui-input-block">${control}</div></div>`;
    const { form, laydate } = await withLayui(`<h2 style="margin-bottom: 16px">新增合同</h2><form class="layui-form" style="width: 520px">
      ${item("合同名称", `<input name="title" lay-verify="required" placeholder="请输入合同名称" autocomplete="off" class="layui-input">`)}
      ${item("客户", `<select name="customer" lay-search lay-verify="required"><option value="">请选择客户</option>${(await list("companies")).map((name) => `<option value="${name}">${name}</option>`).join("")}</select>`)}
      ${item("签订日期", `<input name="date" id="date" lay-verify="required|date" placeholder="yyyy-MM-dd" autocomplete="off" class="layui-input">`)}
      ${item("类型", ["采购", "销售", "租赁"].map((kind, index) => `<input type="radio" name="kind" value="${kind}" title="${kind}" ${index ? "" : "checked"}>`).join(""))}
      ${item("", `<button class="layui-btn" lay-submit lay-filter="save">立即提交</button>`)}</form>`);
    form.render();
    laydate.render({ elem: "#date" });
    form.on("submit(save)", ({ field }) => (toast(create(field), "提交成功"), false));
  },

  async "layui-delete"() {
    const { layer, table } = await withLayui(`<h2>合同管理</h2><table id="contracts"></table>`);
    const columns = Object.entries({ id: "合同编号", customer: "客户", status: "状态", amount: "金额" }).map(([field, title]) => ({ field, title }));
    const actions = { title: "操作", fixed: "right", width: 120, templet: () => `<a class="layui-btn layui-btn-danger layui-btn-xs" lay-event="delete">删除</a>` };
    table.render({ elem: "#contracts", data: await list(), page: true, limit: 20, height: 520, cols: [[...columns, actions]] });
    table.on("tool(contracts)", (row) => layer.confirm(`确定删除 ${row.data.id} 吗？`, { btn: ["确认删除", "取消"] }, (index) => {
      layer.close(index);
      toast(remove(row.data.id).then(() => row.del()), "已删除");
    }));
  },
};
pages[page]();
