package org.GNOME.Accessibility;

import java.awt.EventQueue;
import java.beans.PropertyChangeListener;

/**
 * Starts Java's ATK wrapper in an application, and mends what in the wrapper would harm that application.
 *
 * <p>It is in the wrapper's package so that it can reach the wrapper's listener. It must compile for Java 8.
 */
public final class RefrainBridge {
    public RefrainBridge() {
        try {
            reportChangesOnEventThread();
            new AtkWrapper();
            DelayedReactions.watchFields();
        } catch (LinkageError error) {
            // This Java cannot load the wrapper. The application then starts with no tree, which beats not starting.
            System.err.println("Refrain could not start Java's accessibility bridge: " + error);
        }
    }

    /**
     * The wrapper hears of a change on the thread that made it, and waits there for the event thread. That is a
     * deadlock if the thread holds a lock that the event thread wants, as it does while it lays out a window.
     */
    private static void reportChangesOnEventThread() {
        PropertyChangeListener report = AtkWrapper.propertyChangeListener;
        AtkWrapper.propertyChangeListener = change -> {
            if (EventQueue.isDispatchThread()) {
                report.propertyChange(change);
            } else {
                EventQueue.invokeLater(() -> reportIfStillThere(() -> report.propertyChange(change)));
            }
        };
    }

    private static void reportIfStillThere(Runnable report) {
        try {
            report.run();
        } catch (RuntimeException gone) {
            // What changed has gone since. The application would take this for an error of its own.
        }
    }
}
