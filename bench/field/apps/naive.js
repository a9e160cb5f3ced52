import naive, { NButton, NPopconfirm, createDiscreteApi, dateZhCN, zhCN } from "naive-ui";
import { createApp, h } from "vue/dist/vue.esm-bundler.js";
import { create, endpoint, list, page, remove, root } from "./library.js";

const { message } = createDiscreteApi(["message"]);
const options = (words) => words.map((value) => ({ value, label: value }));
const form = (title, items) => `<n-card title="${title}" style="width: 560px"><n-form ref="form" :model="values" :rules="rules" label-placement="left" label-width="auto">
  ${items}<n-button type="primary" @click="submit">提交</n-button></n-form></n-card>`;
const item = (label, path, control) => `<n-form-item label="${label}" path="${path}" :label-props="{for: '${path}'}">${control}</n-form-item>`;
const table = `<n-h2>合同列表</n-h2><n-data-table :columns="columns" :data="rows" :row-key="row => row.id" :loading="loading"`;

const templates = {
  visit: form("客户拜访登记",
    item("拜访主题", "subject", `<n-input v-model:value="values.subject" :input-props="{id: 'subject'}"/>`) +
    item("客户", "customer", `<n-select v-model:value="values.customer" filterable remote :options="found" :loading="loading" @search="search" placeholder="搜索客户" :input-props="{id: 'customer'}"/>`) +
    item("同行部门", "teams", `<n-select v-model:value="values.teams" multiple filterable :options="teams" placeholder="请选择部门" :input-props="{id: 'teams'}"/>`)),
  meeting: form("会议室预订",
    item("开始时间", "start", `<n-date-picker v-model:formatted-value="values.start" type="datetime" format="yyyy-MM-dd HH:mm"/>`) +
    item("参会人数", "people", `<n-input-number v-model:value="values.people" :input-props="{id: 'people'}"/>`) +
    item("会议室", "room", `<n-radio-group v-model:value="values.room"><n-radio v-for="room in ['一号厅', '二号厅', '报告厅']" :value="room" :label="room"/></n-radio-group>`) +
    item("需要投影", "projector", `<n-switch v-model:value="values.projector"/>`)),
  "read-virtual": `${table} virtual-scroll :max-height="420"/>`,
  "confirm-delete": `${table} :max-height="420"/>`,
  upload: `<n-h2>报销凭证</n-h2><n-upload action="${endpoint}" @finish="uploaded" @error="rejected" style="width: 480px">
    <n-upload-dragger>点击或者拖动文件到该区域来上传</n-upload-dragger></n-upload>`,
};
const required = (type, message) => ({ required: true, type, message, trigger: ["blur", "change"] });

createApp({
  template: `<n-config-provider :locale="zhCN" :date-locale="dateZhCN">${templates[page]}</n-config-provider>`,
  setup: () => ({ zhCN, dateZhCN }),
  data() {
    const removal = ({ id }) => h(NPopconfirm, { onPositiveClick: () => void this.report(remove(id), "删除成功") }, {
      trigger: () => h(NButton, { size: "small", type: "error", tertiary: true }, () => "删除"),
      default: () => `确定要删除合同 ${id} 吗？`,
    });
    const columns = Object.entries({ id: "合同编号", customer: "客户", status: "状态", amount: "金额" }).map(([key, title]) => ({ key, title }));
    return {
      values: page === "visit" ? { subject: "", customer: null, teams: [] } : { start: null, people: 2, room: "一号厅", projector: false },
      rules: {
        subject: required("string", "请输入拜访主题"), customer: required("string", "请选择客户"), start: required("string", "请选择开始时间"),
        people: { ...required("number", "最多容纳 200 人"), max: 200 },
      },
      teams: options("销售部 市场部 财务部 法务部 研发部 采购部 质量部 客服部 人事部 行政部 物流部 海外事业部 总经理办公室".split(" ")),
      columns: page === "confirm-delete" ? [...columns, { key: "actions", title: "操作", render: removal }] : columns,
      found: [], rows: [], loading: false,
    };
  },
  mounted() { this.load(); },
  methods: {
    async fetch(table, word) { this.loading = true; return list(table, word).finally(() => (this.loading = false)); },
    async load() { if (templates[page].startsWith(table)) this.rows = await this.fetch(); },
    async search(word) { this.found = word ? options(await this.fetch("companies", word)) : []; },
    report(write, success) { write.then(() => (message.success(success), this.load()), (error) => message.error(error.message)); },
    submit() { this.$refs.form.validate().then(() => this.report(create(this.values), "提交成功"), () => {}); },
    uploaded() { message.success("上传成功"); },
    rejected({ event }) { message.error(JSON.parse(event.target.response).message); },
  },
}).use(naive).mount(root);
