import "@vaadin/vaadin-lumo-styles/dist/lumo.css";
import "@vaadin/button";
import "@vaadin/checkbox";
import "@vaadin/combo-box";
import "@vaadin/confirm-dialog";
import "@vaadin/date-picker";
import "@vaadin/form-layout";
import "@vaadin/grid";
import "@vaadin/integer-field";
import "@vaadin/multi-select-combo-box";
import "@vaadin/radio-group";
import "@vaadin/select";
import "@vaadin/text-field";
import "@vaadin/time-picker";
import "@vaadin/upload";
import { Notification } from "@vaadin/notification";
import { create, endpoint, list, page, remove, root } from "./library.js";

const element = (id) => document.getElementById(id);
const notify = (text, theme) => Notification.show(text, { theme, position: "bottom-end" });
const report = (write, success) => write.then(() => notify(success, "success"), ({ message }) => notify(message, "error"));

function form(title, fields, read) {
  root.innerHTML = `<h2>${title}</h2><vaadin-form-layout style="width: 640px">${fields}</vaadin-form-layout>
    <p><vaadin-button id="save" theme="primary">Speichern</vaadin-button></p>`;
  element("save").addEventListener("click", () => {
    const valid = [...root.querySelectorAll("vaadin-form-layout > [required]")].map((field) => field.validate());
    if (valid.every(Boolean)) report(create(read()), "Erfolgreich gespeichert");
  });
}

async function grid(more = "") {
  const columns = Object.entries({ id: "Artikelnummer", name: "Bezeichnung", stock: "Bestand" });
  root.innerHTML = `<h2>Lagerbestand</h2><vaadin-grid id="grid" theme="row-stripes">
    ${columns.map(([path, header]) => `<vaadin-grid-column path="${path}" header="${header}"></vaadin-grid-column>`).join("")}${more}</vaadin-grid>`;
  element("grid").items = await list();
}

const pages = {
  order() {
    form("Neuer Auftrag", `
      <vaadin-text-field id="subject" label="Betreff" required error-message="Bitte ausfüllen"></vaadin-text-field>
      <vaadin-combo-box id="customer" label="Kunde" required error-message="Bitte einen Kunden wählen"></vaadin-combo-box>
      <vaadin-multi-select-combo-box id="regions" label="Bundesländer"></vaadin-multi-select-combo-box>
      <vaadin-select id="payment" label="Zahlungsart" value="Rechnung"></vaadin-select>`,
    () => ({ subject: element("subject").value, customer: element("customer").value, regions: element("regions").selectedItems, payment: element("payment").value }));
    element("customer").dataProvider = ({ filter }, give) => list("companies", filter).then((names) => give(names, names.length));
    element("regions").items = `Baden-Württemberg Bayern Berlin Brandenburg Bremen Hamburg Hessen Mecklenburg-Vorpommern Niedersachsen
      Nordrhein-Westfalen Rheinland-Pfalz Saarland Sachsen Sachsen-Anhalt Schleswig-Holstein Thüringen`.split(/\s+/);
    element("payment").items = ["Rechnung", "Lastschrift", "Überweisung", "Kreditkarte"].map((value) => ({ value, label: value }));
  },

  appointment() {
    form("Termin vereinbaren", `
      <vaadin-date-picker id="day" label="Datum" required min="2027-01-01" error-message="Termine gibt es erst ab 2027"></vaadin-date-picker>
      <vaadin-time-picker id="time" label="Uhrzeit" required step="1800" error-message="Bitte eine Uhrzeit angeben"></vaadin-time-picker>
      <vaadin-integer-field id="people" label="Teilnehmer" value="1" min="1" step-buttons-visible></vaadin-integer-field>
      <vaadin-radio-group id="place" label="Ort" value="Büro">
        ${["Büro", "Außer Haus", "Video"].map((place) => `<vaadin-radio-button value="${place}" label="${place}"></vaadin-radio-button>`).join("")}</vaadin-radio-group>
      <vaadin-checkbox id="reminder" label="Erinnerung senden"></vaadin-checkbox>`,
    () => ({ ...Object.fromEntries(["day", "time", "people", "place"].map((id) => [id, element(id).value])), reminder: element("reminder").checked }));
    const pad = (number) => String(number).padStart(2, "0");
    element("day").i18n = {
      monthNames: "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split(" "),
      weekdaysShort: "So Mo Di Mi Do Fr Sa".split(" "), firstDayOfWeek: 1, today: "Heute", cancel: "Abbrechen",
      formatDate: ({ day, month, year }) => `${pad(day)}.${pad(month + 1)}.${year}`,
      parseDate(text) {
        const [, day, month, year] = (text.match(/^(\d\d?)\.(\d\d?)\.(\d{4})$/) ?? []).map(Number);
        return year && { day, month: month - 1, year };
      },
    };
  },

  "read-grid": grid,

  "confirm-delete"() {
    grid(`<vaadin-grid-column id="actions" header="Aktionen"></vaadin-grid-column>`);
    const dialog = document.createElement("vaadin-confirm-dialog");
    Object.assign(dialog, { header: "Artikel löschen?", cancelButtonVisible: true, cancelText: "Abbrechen", confirmText: "Endgültig löschen", confirmTheme: "error primary" });
    root.append(dialog);
    let chosen;
    dialog.addEventListener("confirm", () => report(remove(chosen).then(async () => (element("grid").items = await list())), "Der Artikel wurde gelöscht"));
    element("actions").renderer = (cell, _, { item }) => {
      if (!cell.firstChild) cell.innerHTML = `<vaadin-button theme="tertiary error small">Löschen</vaadin-button>`;
      cell.firstChild.onclick = () => Object.assign(dialog, { message: `${(chosen = item.id)} wird aus dem Katalog entfernt.`, opened: true });
    };
  },

  upload() {
    root.innerHTML = `<h2>Belege</h2><vaadin-upload id="upload" target="${endpoint}" upload-format="multipart" style="width: 560px"></vaadin-upload>`;
    element("upload").i18n = { addFiles: { many: "Dateien hochladen" }, dropFiles: { many: "Dateien hier ablegen" } };
    element("upload").addEventListener("upload-response", ({ detail: { xhr, file } }) => (file.error = JSON.parse(xhr.response).message));
  },
};
pages[page]();
