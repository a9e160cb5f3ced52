import "@quasar/extras/material-icons/material-icons.css";
import "quasar/dist/quasar.prod.css";
import * as quasar from "quasar";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { create, list, page, root, update } from "./library.js";

const { Dialog, Notify, Quasar } = quasar;
const form = (title, fields) => `<q-form @submit="save" class="q-gutter-md" style="width: 520px"><div class="text-h5">${title}</div>
  ${fields}<q-btn type="submit" label="Submit" color="primary"/></q-form>`;
const folders = { Contracts: ["Leases", "Suppliers"], Finance: ["Budgets", "Tax returns"], People: ["Applications", "Résumés", "Reviews"] };
const node = (label) => ({ label, selectable: !folders[label], children: folders[label]?.map(node) });

const templates = {
  lead: form("New lead", `
    <q-select filled label="Company" v-model="values.company" use-input input-debounce="300" :options="found" @filter="search" :rules="[value => !!value || 'Choose a company']"/>
    <q-select filled label="Markets" v-model="values.markets" multiple use-chips :options="countries"/>
    <q-input filled label="Phone" v-model="values.phone" mask="(###) ###-####" unmasked-value :rules="[value => value.length === 10 || 'Enter ten digits']"/>
    <q-toggle label="Subscribed to newsletter" v-model="values.subscribed"/>`),
  minutes: form("Meeting minutes", `
    <q-input filled label="Date" v-model="values.date" mask="date" :rules="['date']"><template #append><q-icon name="event" class="cursor-pointer">
      <q-popup-proxy cover><q-date v-model="values.date"/></q-popup-proxy></q-icon></template></q-input>
    <q-option-group inline v-model="values.audience" :options="['Team', 'Management', 'Everyone'].map(value => ({value, label: value}))"/>
    <q-editor ref="editor" v-model="html" min-height="8rem"/>`),
  "read-pages": `<q-table title="Products" :rows="rows" :columns="columns" :loading="!rows.length" :pagination="{rowsPerPage: 10}"/>`,
  "popup-edit": `<q-table title="Products" :rows="rows" :columns="columns" :filter="filter" :pagination="{rowsPerPage: 10}">
    <template #top-right><q-input dense debounce="300" v-model="filter" label="Search"/></template>
    <template #body-cell-stock="props"><q-td :props="props" class="stock">{{ props.value }}
      <q-popup-edit :model-value="props.value" @save="stock => restock(props.row.id, stock)" buttons v-slot="scope">
        <q-input type="number" label="Units in stock" v-model.number="scope.value" dense autofocus/></q-popup-edit></q-td></template></q-table>`,
  tree: `<div class="text-h5">Documents</div><q-btn label="New folder" icon="add" color="primary" class="q-my-md" :disable="!folder" @click="addFolder"/>
    <q-tree :nodes="nodes" node-key="label" v-model:selected="folder" selected-color="primary"/>`,
};

createApp({
  template: templates[page],
  data: () => ({
    values: page === "lead" ? { company: null, markets: [], phone: "", subscribed: false } : { date: "", audience: "Team" },
    html: "", found: [], countries: [], rows: [], filter: "", folder: null, nodes: Object.keys(folders).map(node),
    columns: Object.entries({ id: "Code", name: "Name", stock: "Stock" }).map(([name, label]) => ({ name, label, field: name, align: "left", sortable: true })),
  }),
  async mounted() { this.countries = await list("countries"); await this.load(); },
  methods: {
    async load() { if (templates[page].includes("q-table")) this.rows = await list(); },
    search(word, show) { list("companies", word).then((names) => show(() => (this.found = names))); },
    report(write, message) {
      write.then(() => (Notify.create({ type: "positive", message }), this.load()), ({ message }) => Notify.create({ type: "negative", message }));
    },
    save() { this.report(create({ ...this.values, text: this.$refs.editor?.getContentEl().innerText.trim().replace(/\n+/g, "\n") }), "Submitted"); },
    restock(id, stock) { this.report(update(id, { stock }), "Stock updated"); },
    addFolder() {
      Dialog.create({ title: "New folder", message: `It will be created in ${this.folder}.`, prompt: { model: "", label: "Folder name" }, cancel: true })
        .onOk((name) => this.report(create({ parent: this.folder, name }), `Created ${name}`));
    },
  },
}).use(Quasar, { components: quasar, directives: quasar, plugins: { Dialog, Notify } }).mount(root);
