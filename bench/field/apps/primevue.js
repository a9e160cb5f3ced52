import "primeicons/primeicons.css";
import Aura from "@primeuix/themes/aura";
import {
  AutoComplete, Button, Column, Config, ConfirmationService, ConfirmPopup, DataTable, DatePicker, InputNumber, InputText,
  Message, MultiSelect, Select, SelectButton, Toast, ToastService, ToggleSwitch, TreeSelect,
} from "primevue";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { create, isoDay, list, page, remove, root, update } from "./library.js";

const field = (id, label, control) => `
  <div style="display: grid; gap: 6px; width: 420px; margin-bottom: 16px"><label for="${id}" id="${id}-label">${label}</label>${control}
    <Message v-if="missing.includes('${id}')" severity="error" size="small" variant="simple">${label} is required.</Message></div>`;
const form = (title, ...fields) => `<h2>${title}</h2><form @submit.prevent="save">${fields.join("")}<Button type="submit" label="Save" icon="pi pi-check"/></form>`;
const columns = `<Column field="id" header="Code" sortable/><Column field="name" header="Name" sortable/>`;

const templates = {
  shipment: form("New shipment",
    field("customer", "Customer", `<AutoComplete inputId="customer" v-model="values.customer" :suggestions="found" @complete="search" forceSelection fluid :invalid="missing.includes('customer')"/>`),
    field("country", "Destination", `<Select labelId="country" ariaLabelledby="country-label" v-model="values.country" :options="countries" filter placeholder="Select a country"/>`),
    field("extras", "Extras", `<MultiSelect inputId="extras" v-model="values.extras" display="chip" placeholder="Select extras"
      :options="['Cooling', 'Customs papers', 'Express', 'Fragile', 'Insurance', 'Saturday delivery', 'Signature', 'Tail lift']"/>`)),
  budget: form("Budget request",
    field("team", "Team", `<TreeSelect inputId="team" ariaLabelledby="team-label" v-model="values.team" :options="teams" placeholder="Select a team"/>`),
    field("due", "Needed by", `<DatePicker inputId="due" v-model="values.due" showIcon/>`),
    field("amount", "Amount", `<InputNumber inputId="amount" v-model="values.amount" mode="currency" currency="USD" locale="en-US"/>`),
    field("period", "Period", `<SelectButton ariaLabelledby="period-label" v-model="values.period" :options="['Once', 'Monthly', 'Yearly']" :allowEmpty="false"/>`),
    field("urgent", "Urgent", `<ToggleSwitch inputId="urgent" v-model="values.urgent"/>`)),
  "read-virtual": `<h2>Products</h2><DataTable :value="rows" scrollable scrollHeight="500px" :virtualScrollerOptions="{itemSize: 46}">
    ${columns}<Column field="stock" header="Stock" style="height: 46px"/></DataTable>`,
  "row-edit": `<h2>Products</h2><DataTable :value="rows" dataKey="id" editMode="row" v-model:editingRows="editing" @row-edit-save="saveRow">
    ${columns}<Column field="stock" header="Stock"><template #editor="{data}"><InputNumber v-model="data.stock" fluid/></template></Column>
    <Column rowEditor/></DataTable>`,
  "popup-delete": `<h2>Products</h2><InputText v-model="filters.global.value" placeholder="Keyword Search"/><ConfirmPopup/>
    <DataTable :value="rows" dataKey="id" :filters="filters" paginator :rows="8">${columns}<Column field="stock" header="Stock"/>
    <Column><template #body="{data}"><Button icon="pi pi-trash" aria-label="Delete" severity="danger" rounded variant="outlined" @click="ask($event, data)"/></template></Column></DataTable>`,
};
const departments = { Finance: ["Audit", "Payroll"], Operations: ["Facilities", "Fleet", "Warehouse"], Sales: ["Export", "Key accounts", "Retail"] };
const node = (label) => ({ key: label, label, children: departments[label]?.map(node) });
const blank = page === "budget" ? { team: null, due: null, amount: null, period: "Once", urgent: false } : { customer: null, country: null, extras: null };

createApp({
  components: { AutoComplete, Button, Column, ConfirmPopup, DataTable, DatePicker, InputNumber, InputText, Message, MultiSelect, Select, SelectButton, Toast, ToggleSwitch, TreeSelect },
  template: `<Toast/>${templates[page]}`,
  data: () => ({
    values: { ...blank }, missing: [], found: [], countries: [], rows: [], editing: [], teams: Object.keys(departments).map(node),
    filters: { global: { value: null, matchMode: "contains" } },
  }),
  async mounted() { this.countries = await list("countries"); await this.load(); },
  methods: {
    async load() { if (templates[page].includes("DataTable")) this.rows = await list(); },
    async search({ query }) { this.found = await list("companies", query); },
    report(write, detail) {
      const show = (severity, summary, detail) => this.$toast.add({ severity, summary, detail, life: 3000 });
      write.then(() => (show("success", "Successful", detail), this.load()), ({ message }) => show("error", "Error", message));
    },
    save() {
      const { team, due } = this.values;
      this.missing = Object.keys(blank).filter((name) => this.values[name] === null);
      if (!this.missing.length) this.report(create({ ...this.values, team: team && Object.keys(team)[0], due: due && isoDay(due) }), "Request created");
    },
    saveRow({ newData }) { this.report(update(newData.id, { stock: newData.stock }), "Product updated"); },
    ask(event, { id }) {
      this.$confirm.require({ target: event.currentTarget, message: "Do you want to delete this product?", icon: "pi pi-info-circle", accept: () => this.report(remove(id), "Product deleted") });
    },
  },
}).use(Config, { theme: { preset: Aura } }).use(ToastService).use(ConfirmationService).mount(root);
