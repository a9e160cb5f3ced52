import "@arco-design/web-vue/dist/arco.css";
import Arco, { Message, Modal } from "@arco-design/web-vue";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { create, list, page, remove, root, update } from "./library.js";

const item = (label, field, control) => `<a-form-item label="${label}" field="${field}" :rules="[{required: true, message: '${label}不能为空'}]">${control}</a-form-item>`;
const form = (title, ...items) => `<a-typography-title :heading="4">${title}</a-typography-title>
  <a-form :model="values" style="width: 600px" @submit-success="save">${items.join("")}<a-form-item><a-button type="primary" html-type="submit">提交</a-button></a-form-item></a-form>`;
const table = `<a-typography-title :heading="4">合同台账</a-typography-title>
  <a-table row-key="id" :columns="columns" :data="rows" :loading="!rows.length" :pagination="{showTotal: true}">
    <template #actions="{record}"><a-button type="text" size="small" @click="editing = {...record}">编辑</a-button>
      <a-button type="text" size="small" status="danger" @click="ask(record)">删除</a-button></template></a-table>
  <a-drawer :visible="!!editing" title="编辑合同" :width="380" unmount-on-close @cancel="editing = null" @ok="change">
    <a-form v-if="editing" :model="editing" layout="vertical">
      ${item("合同状态", "status", `<a-select v-model="editing.status" :options="['草稿', '审批中', '已生效', '已终止']"/>`)}
      ${item("合同金额", "amount", `<a-input-number v-model="editing.amount" :min="0" :precision="2"/>`)}</a-form></a-drawer>`;
const places = { 四川: ["成都", "绵阳"], 山东: ["济南", "青岛", "烟台"], 福建: ["福州", "厦门", "泉州"] };
const node = (value) => ({ value, label: value, children: places[value]?.map(node) });

const templates = {
  dealer: form("经销商登记",
    item("经销商", "dealer", `<a-select v-model="values.dealer" allow-search :filter-option="false" :options="found" @search="search" placeholder="输入名称搜索"/>`),
    item("所在城市", "city", `<a-cascader v-model="values.city" :options="places" placeholder="请选择省市"/>`),
    item("经营品类", "kinds", `<a-checkbox-group v-model="values.kinds" :options="['家电', '数码', '家具', '建材']"/>`)),
  overtime: form("加班申请",
    item("加班日期", "date", `<a-date-picker v-model="values.date"/>`),
    item("结束时间", "time", `<a-time-picker v-model="values.time" format="HH:mm"/>`),
    item("补偿方式", "reward", `<a-radio-group v-model="values.reward" type="button" :options="['调休', '加班费']"/>`),
    item("事由", "reason", `<a-textarea v-model="values.reason" placeholder="请填写事由" :max-length="100" show-word-limit/>`)),
};

createApp({
  template: templates[page] ?? table,
  data: () => ({
    values: {}, found: [], rows: [], editing: null, places: Object.keys(places).map(node),
    columns: [
      ...Object.entries({ id: "合同编号", customer: "客户", status: "状态", amount: "金额" }).map(([dataIndex, title]) => ({ dataIndex, title })),
      { title: "操作", slotName: "actions" },
    ],
  }),
  mounted() { this.load(); },
  methods: {
    async load() { if (!templates[page]) this.rows = await list(); },
    async search(word) { this.found = word ? await list("companies", word) : []; },
    report(write) { return write.then(() => (Message.success("操作成功"), (this.editing = null), this.load()), ({ message }) => void Message.error(message)); },
    save() { this.report(create(this.values)); },
    change() { this.report(update(this.editing.id, { status: this.editing.status, amount: this.editing.amount })); },
    ask({ id }) { Modal.confirm({ title: "删除合同", content: `删除后 ${id} 将无法恢复。`, onOk: () => this.report(remove(id)) }); },
  },
}).use(Arco).mount(root);
