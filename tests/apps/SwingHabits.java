import java.awt.*;
import java.awt.event.*;
import java.nio.file.*;
import javax.swing.*;
import javax.swing.event.*;
import javax.swing.table.*;

/** A window with habits of Swing programs. Each way to save adds a line to saved.txt, with the reference that it saw. */
public class SwingHabits {
    final JFrame frame = new JFrame("Habits");
    final JLabel status = new JLabel("Empty");
    String reference = "";

    /** Changes the window on another thread, with the lock that the event thread is waiting for. */
    void load() {
        synchronized (frame.getTreeLock()) {
            EventQueue.invokeLater(frame::validate);
            status.setText("Loaded");
        }
    }

    <T extends AbstractButton> T saving(T button) {
        button.addActionListener(event -> {
            try {
                String line = button.getText() + "=" + reference + "\n";
                Files.write(Paths.get("saved.txt"), line.getBytes(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            } catch (java.io.IOException error) {
                throw new RuntimeException(error);
            }
        });
        return button;
    }

    JTextField field(String name) {
        JTextField field = new JTextField(12);
        JLabel label = new JLabel(name);
        label.setLabelFor(field);
        frame.add(label);
        frame.add(field);
        return field;
    }

    static void onEdit(JTextField field, Runnable react) {
        field.getDocument().addDocumentListener(new DocumentListener() {
            public void insertUpdate(DocumentEvent event) { react.run(); }
            public void removeUpdate(DocumentEvent event) { react.run(); }
            public void changedUpdate(DocumentEvent event) {}
        });
    }

    void addTable() {
        String[][] rows = {{"Anna"}, {"Bert"}, {"Carl"}};
        JTable table = new JTable(new DefaultTableModel(rows, new String[] {"Name"}));
        TableRowSorter<TableModel> sorter = new TableRowSorter<>(table.getModel());
        table.setRowSorter(sorter);
        table.setPreferredScrollableViewportSize(new Dimension(200, 60));
        JTextField find = field("Find"), search = field("Search");
        Timer timer = new Timer(1200, event -> sorter.setRowFilter(RowFilter.regexFilter(find.getText())));
        timer.setRepeats(false);
        onEdit(find, timer::restart);
        java.util.Timer background = new java.util.Timer(true);
        onEdit(search, () -> background.schedule(new java.util.TimerTask() {
            public void run() {
                EventQueue.invokeLater(() -> sorter.setRowFilter(RowFilter.regexFilter(search.getText())));
            }
        }, 1200));
        JTextField guarded = field("Guarded");
        onEdit(guarded, () -> new Thread() {
            public StackTraceElement[] getStackTrace() { throw new SecurityException(); }
            public void run() {
                java.util.concurrent.locks.LockSupport.parkNanos(1_200_000_000L);
                EventQueue.invokeLater(() -> sorter.setRowFilter(RowFilter.regexFilter(guarded.getText())));
            }
        }.start());
        frame.add(new JScrollPane(table));
    }

    void show() {
        frame.setLayout(new FlowLayout());
        JTextField field = field("Reference");
        field.addFocusListener(new FocusAdapter() {
            public void focusLost(FocusEvent event) { reference = field.getText(); }
        });
        JTextArea notes = new JTextArea(2, 12);
        notes.getAccessibleContext().setAccessibleName("Notes");
        notes.addFocusListener(new FocusAdapter() {
            public void focusLost(FocusEvent event) { reference = notes.getText(); }
        });
        frame.add(notes);
        JButton load = new JButton("Load");
        load.addActionListener(event -> new Thread(this::load).start());
        for (Component each : new Component[] {
            saving(new JButton("Apply")), saving(new JCheckBox("Booked")), saving(new JRadioButton("Paid")), load, status
        }) frame.add(each);
        addTable();
        JMenu file = new JMenu("File");
        file.add(saving(new JMenuItem("Save")));
        frame.setJMenuBar(new JMenuBar());
        frame.getJMenuBar().add(file);
        frame.setSize(640, 260);
        frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        frame.setVisible(true);
    }

    public static void main(String[] words) {
        SwingUtilities.invokeLater(() -> new SwingHabits().show());
    }
}
