import "@radix-ui/themes/styles.css";
import { DotsHorizontalIcon } from "@radix-ui/react-icons";
import * as R from "@radix-ui/themes";
import { Toast } from "radix-ui";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { create, list, page, remove, root, update } from "./library.js";

const countries = await list("countries");
const submitting = (save) => (event) => (event.preventDefault(), save(new FormData(event.currentTarget)));
const Field = ({ id, label, children }) => <R.Flex direction="column" gap="1"><R.Text as="label" htmlFor={id} size="2" weight="bold">{label}</R.Text>{children}</R.Flex>;
const Tick = ({ label, children }) => <R.Text as="label" size="2"><R.Flex gap="2">{children}{label}</R.Flex></R.Text>;
const Choice = ({ name, label, options, ...props }) => (
  <Field id={name} label={label}>
    <R.Select.Root name={name} {...props}>
      <R.Select.Trigger id={name} placeholder="Select…" />
      <R.Select.Content>{options.map((option) => <R.Select.Item key={option} value={option}>{option}</R.Select.Item>)}</R.Select.Content>
    </R.Select.Root>
  </Field>
);

function Invitation({ report }) {
  const save = (data) => report(create({ ...Object.fromEntries(data), billing: data.has("billing") }), `Invitation sent to ${data.get("email")}`);
  return (
    <form onSubmit={submitting(save)}>
      <R.Flex direction="column" gap="4" width="420px">
        <R.Heading>Invite a member</R.Heading>
        <Field id="email" label="Email"><R.TextField.Root id="email" name="email" type="email" required /></Field>
        <Choice name="country" label="Country" options={countries} required />
        <R.RadioGroup.Root name="role" defaultValue="Viewer" aria-label="Role">
          {["Viewer", "Editor", "Administrator"].map((role) => <R.RadioGroup.Item key={role} value={role}>{role}</R.RadioGroup.Item>)}
        </R.RadioGroup.Root>
        <Tick label="Can see billing"><R.Checkbox name="billing" /></Tick>
        <R.Button>Send invitation</R.Button>
      </R.Flex>
    </form>
  );
}

function Settings({ report }) {
  const save = (data) => report(create({ ...Object.fromEntries(data), digest: data.has("digest"), marketing: data.has("marketing") }), "Preferences saved");
  return (
    <R.Tabs.Root defaultValue="account">
      <R.Heading>Settings</R.Heading>
      <R.Tabs.List><R.Tabs.Trigger value="account">Account</R.Tabs.Trigger><R.Tabs.Trigger value="notifications">Notifications</R.Tabs.Trigger></R.Tabs.List>
      <R.Tabs.Content value="account"><p>Your account is managed by your organisation.</p></R.Tabs.Content>
      <R.Tabs.Content value="notifications">
        <form onSubmit={submitting(save)}>
          <R.Flex direction="column" gap="4" width="420px" mt="4">
            <Tick label="Weekly digest"><R.Switch name="digest" /></Tick>
            <Tick label="Product news"><R.Switch name="marketing" defaultChecked /></Tick>
            <Choice name="day" label="Send on" defaultValue="Monday" options={["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Sunday"]} />
            <Field id="footer" label="Footer"><R.TextArea id="footer" name="footer" defaultValue="Sent by the accounts team" /></Field>
            <R.Button>Save preferences</R.Button>
          </R.Flex>
        </form>
      </R.Tabs.Content>
    </R.Tabs.Root>
  );
}

function Invoices({ report }) {
  const [rows, setRows] = useState([]);
  const [{ dialog, row: chosen }, open] = useState({});
  const load = () => list().then(setRows);
  useEffect(() => void load(), []);
  const change = (write, success) => report(write.then(() => (open({}), load())), success);
  const statuses = ["Open", "Paid", "Overdue", "Written off"];
  const line = (row) => (
    <R.ContextMenu.Root key={row.id}>
      <R.ContextMenu.Trigger>
        <R.Table.Row>
          <R.Table.RowHeaderCell>{row.id}</R.Table.RowHeaderCell>
          <R.Table.Cell>{row.customer}</R.Table.Cell>
          <R.Table.Cell><R.Badge>{row.status}</R.Badge></R.Table.Cell>
          <R.Table.Cell>{row.amount}</R.Table.Cell>
          <R.Table.Cell>
            <R.DropdownMenu.Root>
              <R.DropdownMenu.Trigger><R.IconButton variant="ghost" aria-label="Open menu"><DotsHorizontalIcon /></R.IconButton></R.DropdownMenu.Trigger>
              <R.DropdownMenu.Content>
                <R.DropdownMenu.Item onSelect={() => open({ dialog: "edit", row })}>Edit</R.DropdownMenu.Item>
                <R.DropdownMenu.Item color="red" onSelect={() => open({ dialog: "delete", row })}>Delete</R.DropdownMenu.Item>
              </R.DropdownMenu.Content>
            </R.DropdownMenu.Root>
          </R.Table.Cell>
        </R.Table.Row>
      </R.ContextMenu.Trigger>
      <R.ContextMenu.Content>
        <R.ContextMenu.Sub>
          <R.ContextMenu.SubTrigger>Mark as</R.ContextMenu.SubTrigger>
          <R.ContextMenu.SubContent>
            {statuses.map((status) => <R.ContextMenu.Item key={status} onSelect={() => change(update(row.id, { status }), "Status changed")}>{status}</R.ContextMenu.Item>)}
          </R.ContextMenu.SubContent>
        </R.ContextMenu.Sub>
      </R.ContextMenu.Content>
    </R.ContextMenu.Root>
  );
  return (
    <>
      <R.Heading mb="4">Invoices</R.Heading>
      <R.Table.Root variant="surface">
        <R.Table.Header><R.Table.Row>{["Invoice", "Customer", "Status", "Amount", ""].map((title) => <R.Table.ColumnHeaderCell key={title}>{title}</R.Table.ColumnHeaderCell>)}</R.Table.Row></R.Table.Header>
        <R.Table.Body>{rows.map(line)}</R.Table.Body>
      </R.Table.Root>
      <R.Dialog.Root open={dialog === "edit"} onOpenChange={() => open({})}>
        <R.Dialog.Content maxWidth="420px">
          <R.Dialog.Title>Edit {chosen?.id}</R.Dialog.Title>
          <form onSubmit={submitting((data) => change(update(chosen.id, Object.fromEntries(data)), "Invoice saved"))}>
            <R.Flex direction="column" gap="3">
              <Field id="customer" label="Customer"><R.TextField.Root id="customer" name="customer" defaultValue={chosen?.customer} required /></Field>
              <Choice name="status" label="Status" options={statuses} defaultValue={chosen?.status} />
              <R.Button>Save</R.Button>
            </R.Flex>
          </form>
        </R.Dialog.Content>
      </R.Dialog.Root>
      <R.AlertDialog.Root open={dialog === "delete"} onOpenChange={() => open({})}>
        <R.AlertDialog.Content maxWidth="420px">
          <R.AlertDialog.Title>Are you sure?</R.AlertDialog.Title>
          <R.AlertDialog.Description>{chosen?.id} will be removed for good.</R.AlertDialog.Description>
          <R.Flex gap="3" mt="4" justify="end">
            <R.AlertDialog.Cancel><R.Button variant="soft" color="gray">Cancel</R.Button></R.AlertDialog.Cancel>
            <R.AlertDialog.Action><R.Button color="red" onClick={() => change(remove(chosen.id), "Invoice deleted")}>Continue</R.Button></R.AlertDialog.Action>
          </R.Flex>
        </R.AlertDialog.Content>
      </R.AlertDialog.Root>
    </>
  );
}

function App() {
  const [toasts, setToasts] = useState([]);
  const show = (color, text) => setToasts((shown) => [...shown, { color, text }]);
  const report = (write, success) => write.then(() => show("green", success), ({ message }) => show("red", message));
  const Page = { invite: Invitation, settings: Settings }[page] ?? Invoices;
  return (
    <R.Theme>
      <Toast.Provider>
        <Page report={report} />
        {toasts.map(({ color, text }, key) => <Toast.Root key={key}><R.Callout.Root color={color} variant="surface"><Toast.Description>{text}</Toast.Description></R.Callout.Root></Toast.Root>)}
        <Toast.Viewport style={{ position: "fixed", right: 24, bottom: 24, listStyle: "none" }} />
      </Toast.Provider>
    </R.Theme>
  );
}
createRoot(root).render(<App />);
