import { useEffect, useState } from "react";
import * as A from "react-aria-components";
import { createRoot } from "react-dom/client";
import { create, endpoint, list, page, remove, root, update } from "./library.js";

// The library brings no styles.
const styles = `body { font: 14px sans-serif } form { display: grid; gap: 14px; width: 360px } .react-aria-Label { display: block }
  .react-aria-Popover, .react-aria-Modal, .react-aria-Toast { background: white; border: 1px solid #888; padding: 8px; overflow: auto }
  .react-aria-ModalOverlay { position: fixed; inset: 0; display: grid; place-items: center; background: #0006 }
  .react-aria-ToastRegion { position: fixed; right: 16px; bottom: 16px } .react-aria-FieldError { color: firebrick }
  .react-aria-DateInput { border: 1px solid #888; padding: 4px } .react-aria-Radio, td, th { padding: 6px 12px }
  .react-aria-ListBoxItem, .react-aria-GridListItem { padding: 6px } [data-selected], [data-focused], [data-drop-target] { background: #dde6ff }
  .react-aria-GridList { width: 220px; min-height: 260px; border: 1px solid #888 }`;
const toasts = new A.UNSTABLE_ToastQueue();
const report = (write, success) => write.then(() => toasts.add(success, { timeout: 5000 }), ({ message }) => toasts.add(`Error: ${message}`));
const submitting = (success) => (event) => (event.preventDefault(), report(create(Object.fromEntries(new FormData(event.currentTarget))), success));
const Options = ({ words }) => <A.Popover><A.ListBox>{words.map((word) => <A.ListBoxItem key={word} id={word}>{word}</A.ListBoxItem>)}</A.ListBox></A.Popover>;
const Segments = () => <A.DateInput>{(segment) => <A.DateSegment segment={segment} />}</A.DateInput>;
const countries = await list("countries");

function useRows() {
  const [rows, setRows] = useState([]);
  const load = () => list().then(setRows);
  useEffect(() => void load(), []);
  return [rows, (write, success) => report(write.then(load), success)];
}

const Quote = () => (
  <A.Form onSubmit={submitting("Quote created")}>
    <h2>New quote</h2>
    <A.ComboBox name="country" isRequired><A.Label>Country</A.Label><div><A.Input /><A.Button>▼</A.Button></div><A.FieldError /><Options words={countries} /></A.ComboBox>
    <A.Select name="terms" isRequired><A.Label>Payment terms</A.Label><A.Button><A.SelectValue /></A.Button><A.FieldError /><Options words={["Prepaid", "Net 14", "Net 30", "Net 90"]} /></A.Select>
    <A.NumberField name="price" isRequired formatOptions={{ style: "currency", currency: "EUR" }}><A.Label>Price</A.Label><A.Input /><A.FieldError /></A.NumberField>
    <A.Switch name="binding" value="yes">Binding offer</A.Switch>
    <A.Button type="submit">Create quote</A.Button>
  </A.Form>
);

const Delivery = () => (
  <A.Form onSubmit={submitting("Delivery scheduled")}>
    <h2>Schedule a delivery</h2>
    <A.DateField name="date" isRequired validate={(date) => (date?.year < 2027 ? "Choose a day in 2027 or later." : null)}><A.Label>Delivery date</A.Label><Segments /><A.FieldError /></A.DateField>
    <A.RadioGroup name="gate" defaultValue="Front desk"><A.Label>Entrance</A.Label>{["Front desk", "Loading bay", "Side door"].map((gate) => <A.Radio key={gate} value={gate}>{gate}</A.Radio>)}</A.RadioGroup>
    <A.Button type="submit">Schedule</A.Button>
  </A.Form>
);

function Products() {
  const [rows, change] = useRows();
  return (
    <A.Table aria-label="Products">
      <A.TableHeader><A.Column isRowHeader>Code</A.Column><A.Column>Name</A.Column><A.Column>Stock</A.Column><A.Column>Actions</A.Column></A.TableHeader>
      <A.TableBody items={rows}>
        {(row) => (
          <A.Row>
            <A.Cell>{row.id}</A.Cell><A.Cell>{row.name}</A.Cell><A.Cell>{row.stock}</A.Cell>
            <A.Cell>
              <A.DialogTrigger>
                <A.Button>Delete…</A.Button>
                <A.Modal><A.Dialog role="alertdialog">
                  <A.Heading slot="title">Delete {row.id}?</A.Heading>
                  <A.Button slot="close">Cancel</A.Button> <A.Button slot="close" onPress={() => change(remove(row.id), "Product deleted")}>Delete</A.Button>
                </A.Dialog></A.Modal>
              </A.DialogTrigger>
            </A.Cell>
          </A.Row>
        )}
      </A.TableBody>
    </A.Table>
  );
}

function Lane({ status, cards, change }) {
  const onRootDrop = async ({ items }) => change(update(await items[0].getText("text/plain"), { status }), `Moved to ${status}`);
  const { dragAndDropHooks } = A.useDragAndDrop({ getItems: (keys) => [...keys].map((key) => ({ "text/plain": key })), onRootDrop });
  return (
    <section>
      <h3>{status}</h3>
      <A.GridList aria-label={status} items={cards} dragAndDropHooks={dragAndDropHooks}>
        {({ id }) => <A.GridListItem textValue={id}><A.Button slot="drag">≡</A.Button> <span>{id}</span></A.GridListItem>}
      </A.GridList>
    </section>
  );
}

function Board() {
  const [rows, change] = useRows();
  const lane = (status) => <Lane key={status} status={status} cards={rows.filter((row) => row.status === status)} change={change} />;
  return <div style={{ display: "flex", gap: 24 }}>{["Open", "Overdue", "Paid"].map(lane)}</div>;
}

function Upload() {
  const [file, setFile] = useState();
  async function send() {
    const body = new FormData();
    body.append("file", file);
    const answer = await (await fetch(endpoint, { method: "POST", body })).json();
    if (!answer.ok) throw new Error(answer.message);
  }
  return (
    <>
      <h2>Import a price list</h2>
      <A.FileTrigger onSelect={(files) => setFile(files[0])}><A.Button>Select a file</A.Button></A.FileTrigger>
      <p>{file?.name}</p>
      <A.Button isDisabled={!file} onPress={() => report(send(), `Imported ${file.name}`)}>Import</A.Button>
    </>
  );
}

const Page = { quote: Quote, delivery: Delivery, "dialog-delete": Products, board: Board, upload: Upload }[page];
createRoot(root).render(
  <>
    <Page />
    <style>{styles}</style>
    <A.UNSTABLE_ToastRegion queue={toasts}>
      {({ toast }) => <A.UNSTABLE_Toast toast={toast}><A.UNSTABLE_ToastContent><A.Text slot="title">{toast.content}</A.Text></A.UNSTABLE_ToastContent><A.Button slot="close">×</A.Button></A.UNSTABLE_Toast>}
    </A.UNSTABLE_ToastRegion>
  </>,
);
