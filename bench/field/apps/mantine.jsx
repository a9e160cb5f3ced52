import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import "@mantine/notifications/styles.css";
import * as M from "@mantine/core";
import { DateInput } from "@mantine/dates";
import { isInRange, isNotEmpty, useForm } from "@mantine/form";
import { useDebouncedValue } from "@mantine/hooks";
import { ModalsProvider, modals } from "@mantine/modals";
import { Notifications, notifications } from "@mantine/notifications";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { create, list, page, remove, root, update } from "./library.js";

const countries = await list("countries");
const succeed = (message) => notifications.show({ title: "Done", message, color: "teal" });
const fail = ({ message }) => notifications.show({ title: "Something went wrong", message, color: "red" });

function Supplier() {
  const form = useForm({
    initialValues: { name: "", country: null, categories: [], preferred: false },
    validate: { name: isNotEmpty("Enter a name"), country: isNotEmpty("Pick a country") },
  });
  const save = (values) => create(values).then(() => (succeed(`${values.name} was added`), form.reset()), fail);
  const categories = ["Catering", "Cleaning", "Furniture", "Hardware", "Legal", "Logistics", "R&D", "Software", "Travel"];
  return (
    <M.Stack component="form" maw={480} onSubmit={form.onSubmit(save)}>
      <M.Title order={2}>New supplier</M.Title>
      <M.TextInput label="Company name" withAsterisk {...form.getInputProps("name")} />
      <M.Select label="Country" placeholder="Pick one" withAsterisk searchable data={countries} {...form.getInputProps("country")} />
      <M.MultiSelect label="Categories" placeholder="Pick any" data={categories} {...form.getInputProps("categories")} />
      <M.Switch label="Preferred supplier" {...form.getInputProps("preferred", { type: "checkbox" })} />
      <M.Group justify="flex-end"><M.Button type="submit">Add supplier</M.Button></M.Group>
    </M.Stack>
  );
}

function Expense() {
  const [step, setStep] = useState(0);
  const [search, setSearch] = useState("");
  const [word] = useDebouncedValue(search, 300);
  const [found, setFound] = useState([]);
  useEffect(() => void (word && list("companies", word).then(setFound)), [word]);
  const rules = [{ merchant: isNotEmpty("Pick a merchant"), date: isNotEmpty("Enter a date") }, { amount: isInRange({ min: 1, max: 5000 }, "The limit is $5,000") }];
  const form = useForm({ initialValues: { merchant: null, date: null, amount: "", paid: "Company card" }, validate: rules[step] });
  const next = () => form.validate().hasErrors || (step ? create(form.values).then(() => setStep(2), fail) : setStep(1));
  return (
    <M.Stack maw={560}>
      <M.Title order={2}>Expense claim</M.Title>
      <M.Stepper active={step}>
        <M.Stepper.Step label="Purchase" description="Where and when">
          <M.Select label="Merchant" placeholder="Type to search" searchable data={found} searchValue={search} onSearchChange={setSearch} {...form.getInputProps("merchant")} />
          <DateInput label="Date" mt="md" {...form.getInputProps("date")} />
        </M.Stepper.Step>
        <M.Stepper.Step label="Payment" description="How much">
          <M.NumberInput label="Amount" prefix="$" thousandSeparator="," decimalScale={2} fixedDecimalScale {...form.getInputProps("amount")} />
          <M.Radio.Group label="Paid with" mt="md" {...form.getInputProps("paid")}>
            <M.Group>{["Company card", "Own card", "Cash"].map((way) => <M.Radio key={way} value={way} label={way} />)}</M.Group>
          </M.Radio.Group>
        </M.Stepper.Step>
        <M.Stepper.Completed>Your claim was sent to your manager.</M.Stepper.Completed>
      </M.Stepper>
      {step < 2 && <M.Group justify="flex-end"><M.Button onClick={next}>{step ? "Submit claim" : "Next step"}</M.Button></M.Group>}
    </M.Stack>
  );
}

function InvoiceForm({ invoice, save }) {
  const form = useForm({ initialValues: { status: invoice.status, note: "" }, validate: { status: isNotEmpty("Pick a status") } });
  return (
    <M.Stack component="form" onSubmit={form.onSubmit(save)}>
      <M.Select label="Status" data={["Open", "Paid", "Overdue", "Disputed"]} {...form.getInputProps("status")} />
      <M.Textarea label="Note" autosize minRows={3} {...form.getInputProps("note")} />
      <M.Button type="submit">Save</M.Button>
    </M.Stack>
  );
}

function Invoices() {
  const [rows, setRows] = useState([]);
  const [word, setWord] = useState("");
  const [sheet, setSheet] = useState(1);
  const [editing, edit] = useState();
  const load = () => list().then(setRows);
  useEffect(() => void load(), []);
  const finish = (message) => () => (succeed(message), edit(), load());
  const confirm = ({ id }) => modals.openConfirmModal({
    title: `Delete ${id}?`, children: "This cannot be undone.", labels: { confirm: "Delete invoice", cancel: "Keep it" },
    confirmProps: { color: "red" }, onConfirm: () => remove(id).then(finish(`${id} was deleted`), fail),
  });
  const matches = rows.filter((row) => (row.id + row.customer).includes(word));
  const actions = (row) => (
    <M.Menu>
      <M.Menu.Target><M.ActionIcon variant="subtle" aria-label="Actions">⋯</M.ActionIcon></M.Menu.Target>
      <M.Menu.Dropdown>
        <M.Menu.Item onClick={() => edit(row)}>Edit</M.Menu.Item>
        <M.Menu.Item color="red" onClick={() => confirm(row)}>Delete</M.Menu.Item>
      </M.Menu.Dropdown>
    </M.Menu>
  );
  const body = matches.slice(sheet * 10 - 10, sheet * 10).map((row) => [row.id, row.customer, <M.Badge variant="light">{row.status}</M.Badge>, row.amount, actions(row)]);
  return (
    <M.Stack>
      <M.Title order={2}>Invoices</M.Title>
      <M.TextInput aria-label="Search" placeholder="Search" onChange={(event) => (setWord(event.target.value), setSheet(1))} />
      <M.Table striped data={{ head: ["Invoice", "Customer", "Status", "Amount", ""], body }} />
      <M.Pagination total={Math.ceil(matches.length / 10)} value={sheet} onChange={setSheet} getControlProps={(control) => ({ "aria-label": `${control} page` })} />
      <M.Drawer opened={!!editing} onClose={() => edit()} position="right" title={`Edit ${editing?.id ?? ""}`}>
        {editing && <InvoiceForm invoice={editing} save={(values) => update(editing.id, values).then(finish("Your changes were saved"), fail)} />}
      </M.Drawer>
    </M.Stack>
  );
}

const Page = { supplier: Supplier, expense: Expense }[page] ?? Invoices;
createRoot(root).render(<M.MantineProvider><ModalsProvider><Notifications /><Page /></ModalsProvider></M.MantineProvider>);
