import "ckeditor5/ckeditor5.css";
import "datatables.net-dt/css/dataTables.dataTables.css";
import "tabulator-tables/dist/css/tabulator.css";
import { Autoformat, Bold, ClassicEditor, Essentials, Heading, Italic, Link, List, Paragraph } from "ckeditor5";
import DataTable from "datatables.net-dt";
import { TabulatorFull } from "tabulator-tables";
import { create, endpoint, list, page, root, update } from "./library.js";

async function load(...files) {
  for (const file of files) {
    const address = `/node_modules/${file}`;
    const [tag, source] = file.endsWith(".css") ? ["link", { rel: "stylesheet", href: address }] : ["script", { src: address }];
    await new Promise((onload) => document.head.append(Object.assign(document.createElement(tag), source, { onload })));
  }
}

function report(write, success) {
  const show = (role, color, textContent) => {
    const line = Object.assign(document.createElement("p"), { role, textContent, style: `color: ${color}` });
    document.getElementById("result").replaceChildren(line);
  };
  return write.then(() => show("status", "green", success), ({ message }) => show("alert", "firebrick", message));
}

/** A form with a title and an editor. It stores the paragraphs of what `html` gives. */
function article(html) {
  root.innerHTML = `<h2>New announcement</h2><div id="result"></div><form style="width: 720px">
    <p><label for="title">Title</label> <input id="title" required></p>
    <label for="body">Message</label><textarea id="body"></textarea><p><button>Publish</button></p></form>`;
  root.querySelector("form").addEventListener("submit", (event) => {
    event.preventDefault();
    const { body } = new DOMParser().parseFromString(html().replace(/<br>|<\/p>|<p>/g, "\n"), "text/html");
    const text = body.textContent.replaceAll("\u00a0", " ").trim().replace(/\n+/g, "\n");
    report(create({ title: document.getElementById("title").value, text }), "The announcement was published.");
  });
}

const pages = {
  async ckeditor() {
    article(() => editor.getData());
    const editor = await ClassicEditor.create(document.getElementById("body"), {
      licenseKey: "GPL",
      plugins: [Essentials, Autoformat, Paragraph, Heading, Bold, Italic, Link, List],
      toolbar: ["undo", "redo", "|", "heading", "bold", "italic", "link", "bulletedList"],
      initialData: "<p>Dear colleagues,</p>",
    });
  },

  async summernote() {
    await load("jquery/dist/jquery.min.js", "summernote/dist/summernote-lite.css", "summernote/dist/summernote-lite.min.js");
    article(() => $("#body").summernote("code"));
    $("#body").summernote({ placeholder: "Write your message", height: 200 });
  },

  tabulator() {
    root.innerHTML = `<h2>Receivables</h2><div id="result"></div><div id="invoices"></div>`;
    const table = new TabulatorFull("#invoices", {
      ajaxURL: endpoint, height: 420, layout: "fitColumns",
      columns: [
        { title: "Invoice", field: "id" },
        { title: "Customer", field: "customer" },
        { title: "Status", field: "status" },
        { title: "Amount", field: "amount", hozAlign: "right", editor: "number", validator: ["required", "min:1"] },
      ],
    });
    table.on("cellEdited", (cell) => report(update(cell.getData().id, { amount: cell.getValue() }), "The invoice was updated."));
  },

  datatables() {
    root.innerHTML = `<h2>Receivables</h2><table id="invoices" class="display"></table>`;
    const columns = Object.entries({ id: "Invoice", customer: "Customer", status: "Status", amount: "Amount" });
    new DataTable("#invoices", { ajax: { url: endpoint, dataSrc: "" }, columns: columns.map(([data, title]) => ({ data, title })) });
  },

  async fomantic() {
    await load("jquery/dist/jquery.min.js", "fomantic-ui-css/semantic.min.css", "fomantic-ui-css/semantic.min.js");
    const options = (words) => `<option value="">Select</option>${words.map((word) => `<option>${word}</option>`).join("")}`;
    root.innerHTML = `<h2 class="ui header">New sales agent</h2><form class="ui form" style="width: 480px">
      <div class="field"><label for="name">Full name</label><input id="name" name="name"></div>
      <div class="field"><label for="country">Country</label><select id="country" name="country" class="ui search dropdown">${options(await list("countries"))}</select></div>
      <div class="field"><label for="languages">Languages</label><select id="languages" name="languages" multiple class="ui fluid dropdown">
        ${options(["Arabic", "Dutch", "English", "French", "German", "Hindi", "Japanese", "Polish", "Spanish", "Swahili"])}</select></div>
      <div class="field"><div class="ui toggle checkbox"><input type="checkbox" id="travels"><label for="travels">Willing to travel</label></div></div>
      <button class="ui primary button">Submit</button><div class="ui error message"></div></form>`;
    $(".ui.dropdown").dropdown();
    $(".ui.checkbox").checkbox();
    $(".ui.form").form({
      fields: { name: "minLength[3]", country: "notEmpty" },
      onSuccess(event) {
        event.preventDefault();
        create({ name: $("#name").val(), country: $("#country").val(), languages: $("#languages").val().sort(), travels: $("#travels").prop("checked") }).then(
          () => $.toast({ class: "success", message: "The agent was added." }),
          ({ message }) => $.toast({ class: "error", message }),
        );
      },
    });
  },
};
pages[page]();
