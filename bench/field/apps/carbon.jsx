import "@carbon/styles/css/styles.min.css";
import * as C from "@carbon/react";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { create, list, page, remove, root, update } from "./library.js";

const countries = await list("countries");

function Form({ title, action, save, children }) {
  return (
    <C.Form style={{ width: 520 }} onSubmit={(event) => (event.preventDefault(), save())}>
      <C.Stack gap={6}><h2>{title}</h2>{children}<C.Button type="submit">{action}</C.Button></C.Stack>
    </C.Form>
  );
}

function useValues(initial) {
  const [values, setValues] = useState(initial);
  return [values, (change) => setValues((old) => ({ ...old, ...change }))];
}

function Access({ report }) {
  const [values, set] = useValues({ name: "", country: null, level: "Read", systems: [] });
  return (
    <Form title="Request access" action="Submit request" save={() => report(create(values), "Request submitted")}>
      <C.TextInput id="name" labelText="Employee" required onChange={(event) => set({ name: event.target.value })} />
      <C.ComboBox id="country" titleText="Office location" items={countries} onChange={({ selectedItem }) => set({ country: selectedItem })}
        shouldFilterItem={({ item, inputValue }) => item.toLowerCase().includes(inputValue?.toLowerCase() ?? "")} />
      <C.MultiSelect id="systems" titleText="Systems" label="Choose systems" itemToString={String} onChange={({ selectedItems }) => set({ systems: selectedItems.toSorted() })}
        items={["Archive", "Billing", "CRM", "Help desk", "Payroll", "Purchasing", "Reporting", "Warehouse", "Wiki"]} />
      <C.Dropdown id="level" titleText="Access level" label="Choose a level" items={["Read", "Read and write", "Owner"]} selectedItem={values.level}
        onChange={({ selectedItem }) => set({ level: selectedItem })} />
    </Form>
  );
}

function Leave({ report }) {
  const typed = (id) => document.getElementById(id).value;
  const [values, set] = useValues({ hours: 8, kind: "Vacation", notify: false });
  return (
    <Form title="Time off" action="Book time off" save={() => values.hours <= 12 && report(create({ ...values, start: typed("start"), end: typed("end") }), "Time off booked")}>
      <C.DatePicker datePickerType="single"><C.DatePickerInput id="start" labelText="Start date" placeholder="mm/dd/yyyy" required /></C.DatePicker>
      <C.DatePicker datePickerType="single"><C.DatePickerInput id="end" labelText="End date" placeholder="mm/dd/yyyy" required /></C.DatePicker>
      <C.NumberInput id="hours" label="Hours per day" min={1} max={12} value={values.hours} invalidText="Enter 1 to 12 hours" onChange={(_, { value }) => set({ hours: Number(value) })} />
      <C.RadioButtonGroup name="kind" legendText="Type" valueSelected={values.kind} onChange={(kind) => set({ kind })}>
        {["Vacation", "Training", "Parental leave"].map((kind) => <C.RadioButton key={kind} id={kind} value={kind} labelText={kind} />)}
      </C.RadioButtonGroup>
      <C.Toggle id="notify" labelText="Notify my team" onToggle={(notify) => set({ notify })} />
    </Form>
  );
}

const headers = Object.entries({ id: "Invoice", customer: "Customer", status: "Status", amount: "Amount" }).map(([key, header]) => ({ key, header }));

function Invoices({ report }) {
  const [all, setAll] = useState();
  const [sheet, setSheet] = useState({ page: 1, pageSize: 10 });
  const [editing, edit] = useState();
  const load = () => list().then(setAll);
  useEffect(() => void load(), []);
  if (!all) return <C.DataTableSkeleton headers={headers} />;
  const change = (write, success) => (edit(), report(write.then(load), success));
  const table = ({ rows, selectedRows, getBatchActionProps, getRowProps, getSelectionProps, getTableProps }) => (
    <C.TableContainer title="Invoices">
      <C.TableToolbar>
        <C.TableBatchActions {...getBatchActionProps()}>
          <C.TableBatchAction onClick={() => selectedRows.forEach(({ id }) => change(remove(id), `${id} deleted`))}>Delete</C.TableBatchAction>
        </C.TableBatchActions>
        <C.TableToolbarContent><C.Button kind="ghost" onClick={load}>Refresh</C.Button></C.TableToolbarContent>
      </C.TableToolbar>
      <C.Table {...getTableProps()}>
        <C.TableHead><C.TableRow><C.TableSelectAll {...getSelectionProps()} />{headers.map(({ key, header }) => <C.TableHeader key={key}>{header}</C.TableHeader>)}<C.TableHeader /></C.TableRow></C.TableHead>
        <C.TableBody>
          {rows.map((row) => (
            <C.TableRow {...getRowProps({ row })} key={row.id}>
              <C.TableSelectRow {...getSelectionProps({ row })} />
              {row.cells.map((cell) => <C.TableCell key={cell.id}>{cell.value}</C.TableCell>)}
              <C.TableCell className="cds--table-column-menu">
                <C.OverflowMenu flipped><C.OverflowMenuItem itemText="Change amount" onClick={() => edit(all.find(({ id }) => id === row.id))} /></C.OverflowMenu>
              </C.TableCell>
            </C.TableRow>
          ))}
        </C.TableBody>
      </C.Table>
    </C.TableContainer>
  );
  return (
    <>
      <C.DataTable headers={headers} rows={all.slice((sheet.page - 1) * sheet.pageSize, sheet.page * sheet.pageSize)}>{table}</C.DataTable>
      <C.Pagination {...sheet} pageSizes={[10, 20]} totalItems={all.length} onChange={({ page, pageSize }) => setSheet({ page, pageSize })} />
      <C.Modal open={!!editing} modalLabel={editing?.id} modalHeading="Change amount" primaryButtonText="Save" secondaryButtonText="Cancel" onRequestClose={() => edit()}
        onRequestSubmit={() => change(update(editing.id, { amount: Number(editing.amount) }), "Amount changed")}>
        <C.TextInput id="amount" data-modal-primary-focus labelText="New amount" value={editing?.amount ?? ""} onChange={(event) => edit({ ...editing, amount: event.target.value })} />
      </C.Modal>
    </>
  );
}

function App() {
  const [toast, show] = useState();
  const report = (write, title) => write.then(() => show({ kind: "success", title }), ({ message }) => show({ kind: "error", title: "Request failed", subtitle: message }));
  const Page = { access: Access, leave: Leave }[page] ?? Invoices;
  return <><Page report={report} />{toast && <C.ToastNotification {...toast} timeout={6000} onClose={() => show()} style={{ position: "fixed", top: 16, right: 16 }} />}</>;
}
createRoot(root).render(<App />);
