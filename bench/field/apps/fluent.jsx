import * as F from "@fluentui/react-components";
import { DatePicker } from "@fluentui/react-datepicker-compat";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { create, isoDay, list, page, remove, root, update } from "./library.js";

const countries = await list("countries");
const formatDate = (date) => date?.toLocaleDateString("en-US") ?? "";
const options = (words) => words.map((word) => <F.Option key={word}>{word}</F.Option>);

function useReport() {
  const { dispatchToast } = F.useToastController();
  const show = (intent, title) => dispatchToast(<F.Toast><F.ToastTitle>{title}</F.ToastTitle></F.Toast>, { intent });
  return (write, success) => write.then(() => show("success", success), ({ message }) => show("error", message));
}

function useValues(initial) {
  const [values, setValues] = useState(initial);
  return [values, (change) => setValues((old) => ({ ...old, ...change }))];
}

const Form = ({ title, save, children }) => (
  <form style={{ display: "grid", gap: 14, width: 440 }} onSubmit={(event) => (event.preventDefault(), save())}>
    <F.Title2 as="h2">{title}</F.Title2>{children}<F.Button type="submit" appearance="primary">Submit</F.Button>
  </form>
);

function Trip() {
  const report = useReport();
  const [values, set] = useValues({ country: "", needs: [], advance: false });
  const [query, setQuery] = useState("");
  const matches = F.useComboboxFilter(query, countries, { noOptionsMessage: "No country matches" });
  const [problem, setProblem] = useState();
  const save = () => (values.country && values.date ? report(create(values), "Trip requested") : setProblem("Give a destination and a date"));
  return (
    <Form title="Business trip" save={save}>
      <F.Field label="Destination" validationMessage={problem}>
        <F.Combobox placeholder="Select a country" value={query} onChange={(event) => setQuery(event.target.value)}
          onOptionSelect={(_, { optionText = "" }) => (setQuery(optionText), set({ country: optionText }))}>{matches}</F.Combobox>
      </F.Field>
      <F.Field label="Bookings">
        <F.Dropdown multiselect placeholder="Select what you need" onOptionSelect={(_, { selectedOptions }) => set({ needs: selectedOptions })}>
          {options(["Flight", "Train", "Hotel", "Rental car", "Visa", "Interpreter"])}
        </F.Dropdown>
      </F.Field>
      <F.Field label="Departure"><DatePicker allowTextInput placeholder="Select a date..." formatDate={formatDate} onSelectDate={(date) => set({ date: date && isoDay(date) })} /></F.Field>
      <F.Switch label="Cash advance" onChange={(_, { checked }) => set({ advance: checked })} />
    </Form>
  );
}

function Workshop() {
  const report = useReport();
  const [values, set] = useValues({ guests: [], seats: 10, format: "On site" });
  const [query, setQuery] = useState("");
  const [found, setFound] = useState([]);
  useEffect(() => void list("companies", query).then(setFound), [query]);
  return (
    <Form title="Customer workshop" save={() => report(create(values), "Workshop planned")}>
      <F.Field label="Invited companies">
        <F.TagPicker selectedOptions={values.guests} onOptionSelect={(_, { selectedOptions }) => (set({ guests: selectedOptions }), setQuery(""))}>
          <F.TagPickerControl>
            <F.TagPickerGroup aria-label="Chosen">{values.guests.map((guest) => <F.Tag key={guest} value={guest}>{guest}</F.Tag>)}</F.TagPickerGroup>
            <F.TagPickerInput value={query} onChange={(event) => setQuery(event.target.value)} />
          </F.TagPickerControl>
          <F.TagPickerList>{found.filter((name) => !values.guests.includes(name)).map((name) => <F.TagPickerOption key={name} value={name}>{name}</F.TagPickerOption>)}</F.TagPickerList>
        </F.TagPicker>
      </F.Field>
      <F.Field label="Seats"><F.SpinButton defaultValue={10} min={1} onChange={(_, { value, displayValue }) => set({ seats: value ?? Number(displayValue) })} /></F.Field>
      <F.Field label="Format">
        <F.RadioGroup value={values.format} onChange={(_, { value }) => set({ format: value })}>
          {["On site", "Online", "Hybrid"].map((format) => <F.Radio key={format} value={format} label={format} />)}
        </F.RadioGroup>
      </F.Field>
    </Form>
  );
}

function Products() {
  const report = useReport();
  const [rows, setRows] = useState([]);
  const [editing, edit] = useState();
  const [doomed, doom] = useState();
  const load = () => list().then(setRows);
  useEffect(() => void load(), []);
  const change = (write, success) => report(write.then(() => (edit(), doom(), load())), success);
  const column = (title, renderCell) => F.createTableColumn({ columnId: title, renderHeaderCell: () => title, renderCell });
  const actions = (row) => (
    <F.Menu>
      <F.MenuTrigger disableButtonEnhancement><F.MenuButton size="small">More</F.MenuButton></F.MenuTrigger>
      <F.MenuPopover><F.MenuList><F.MenuItem onClick={() => edit(row)}>Rename</F.MenuItem><F.MenuItem onClick={() => doom(row.id)}>Remove</F.MenuItem></F.MenuList></F.MenuPopover>
    </F.Menu>
  );
  const columns = [column("Code", (row) => row.id), column("Name", (row) => row.name), column("Stock", (row) => row.stock), column("Actions", actions)];
  return (
    <>
      <F.Title2 as="h2">Products</F.Title2>
      <F.DataGrid items={rows} columns={columns} getRowId={(row) => row.id} selectionMode="multiselect">
        <F.DataGridHeader><F.DataGridRow selectionCell={{ checkboxIndicator: { "aria-label": "Select all rows" } }}>{({ renderHeaderCell }) => <F.DataGridHeaderCell>{renderHeaderCell()}</F.DataGridHeaderCell>}</F.DataGridRow></F.DataGridHeader>
        <F.DataGridBody>{({ item, rowId }) => <F.DataGridRow key={rowId} selectionCell={{ checkboxIndicator: { "aria-label": "Select row" } }}>{({ renderCell }) => <F.DataGridCell>{renderCell(item)}</F.DataGridCell>}</F.DataGridRow>}</F.DataGridBody>
      </F.DataGrid>
      <F.OverlayDrawer position="end" open={!!editing} onOpenChange={() => edit()}>
        <F.DrawerHeader><F.DrawerHeaderTitle>Rename {editing?.id}</F.DrawerHeaderTitle></F.DrawerHeader>
        <F.DrawerBody><F.Field label="Product name" required><F.Input value={editing?.name ?? ""} onChange={(_, { value }) => edit({ ...editing, name: value })} /></F.Field></F.DrawerBody>
        <F.DrawerFooter><F.Button appearance="primary" onClick={() => change(update(editing.id, { name: editing.name }), "Product renamed")}>Apply</F.Button></F.DrawerFooter>
      </F.OverlayDrawer>
      <F.Dialog modalType="alert" open={!!doomed} onOpenChange={() => doom()}>
        <F.DialogSurface><F.DialogBody>
          <F.DialogTitle>Remove {doomed}?</F.DialogTitle>
          <F.DialogActions><F.Button appearance="primary" onClick={() => change(remove(doomed), "Product removed")}>Remove</F.Button><F.Button onClick={() => doom()}>Cancel</F.Button></F.DialogActions>
        </F.DialogBody></F.DialogSurface>
      </F.Dialog>
    </>
  );
}

const Page = { trip: Trip, workshop: Workshop }[page] ?? Products;
createRoot(root).render(<F.FluentProvider theme={F.webLightTheme}><F.Toaster /><Page /></F.FluentProvider>);
