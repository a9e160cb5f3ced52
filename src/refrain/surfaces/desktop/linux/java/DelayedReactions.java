package org.GNOME.Accessibility;

import java.awt.AWTEvent;
import java.awt.Toolkit;
import java.awt.event.FocusEvent;
import java.awt.event.KeyEvent;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.swing.JTextField;

/**
 * Waits for what an application does some time after a field was edited, such as filtering a table.
 *
 * <p>That is each Swing timer that has started, and each thread that has begun to work or to sleep, since the field got
 * the focus. Until they are done, the window shows what is about to be out of date.
 */
final class DelayedReactions {
    /** As long as Refrain waits for any application to come to rest. What takes longer is no longer waited for. */
    private static final long LIMIT = TimeUnit.SECONDS.toNanos(3);
    private static final long POLL_MILLIS = 10;

    private static final AtomicBoolean wasEdited = new AtomicBoolean();
    /** The timers and the threads that were pending before the edit. Only the event thread uses it. */
    private static final Set<Object> earlier = new HashSet<>();

    private DelayedReactions() {}

    static void watchFields() {
        long events = AWTEvent.FOCUS_EVENT_MASK | AWTEvent.KEY_EVENT_MASK;
        Toolkit.getDefaultToolkit().addAWTEventListener(DelayedReactions::note, events);
    }

    /** Returns at once unless a field was edited since the last call. Never call it on the event thread. */
    static void await() throws InterruptedException {
        if (!wasEdited.getAndSet(false)) {
            return;
        }
        long giveUp = System.nanoTime() + LIMIT;
        try {
            awaitCalm(giveUp);
        } catch (ExecutionException hidden) { // as by a security manager. What cannot be seen gets all of its time.
            TimeUnit.NANOSECONDS.sleep(giveUp - System.nanoTime());
        }
    }

    private static void awaitCalm(long giveUp) throws ExecutionException, InterruptedException {
        Thread bridge = Thread.currentThread();
        // Work that has just ended may have left an event that starts more, so one look that finds none is not enough.
        for (int calmLooks = 0; calmLooks < 2 && System.nanoTime() < giveUp; ) {
            Thread.sleep(POLL_MILLIS);
            calmLooks = AtkUtil.onEventThread(() -> hasNewWork(bridge, giveUp)) ? 0 : calmLooks + 1;
        }
        AtkUtil.onEventThread(DelayedReactions::forgetPending);
    }

    private static void note(AWTEvent event) {
        if (!(event.getSource() instanceof JTextField)) {
            return;
        }
        if (event.getID() == FocusEvent.FOCUS_GAINED) {
            forgetPending();
        } else if (event instanceof KeyEvent && edits((KeyEvent) event)) {
            wasEdited.set(true);
        }
    }

    private static boolean edits(KeyEvent key) {
        char typed = key.getKeyChar();
        boolean isText = typed != KeyEvent.CHAR_UNDEFINED && !Character.isISOControl(typed) && !key.isAltDown();
        return isText || typed == KeyEvent.VK_BACK_SPACE || typed == KeyEvent.VK_DELETE;
    }

    private static Void forgetPending() {
        if (!wasEdited.get()) {
            earlier.clear();
            earlier.addAll(SwingTimers.pending());
            earlier.addAll(busyThreads());
        }
        return null;
    }

    private static boolean hasNewWork(Thread bridge, long giveUp) {
        for (Delayed timer : SwingTimers.pending()) {
            if (!earlier.contains(timer) && timer.getDelay(TimeUnit.NANOSECONDS) < giveUp - System.nanoTime()) {
                return true;
            }
        }
        return busyThreads().stream().anyMatch(thread -> thread != bridge && !earlier.contains(thread));
    }

    /** The application's threads are in the event thread's group. Java's own are outside it, or run no Java code. */
    private static Set<Thread> busyThreads() {
        Thread events = Thread.currentThread();
        Thread[] threads = new Thread[2 * events.getThreadGroup().activeCount()];
        Set<Thread> busy = new HashSet<>();
        for (int left = events.getThreadGroup().enumerate(threads); left > 0; left--) {
            Thread thread = threads[left - 1];
            if (thread != events && thread.getState() != Thread.State.WAITING && thread.getStackTrace().length > 0) {
                busy.add(thread);
            }
        }
        return busy;
    }
}
