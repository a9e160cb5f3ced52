package org.GNOME.Accessibility;

import java.awt.EventQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Takes the place of the wrapper's class of this name, through which all its calls reach the application. */
public final class AtkUtil {
    private AtkUtil() {}

    /**
     * Asks the application something on its event thread, once it has reacted to what was typed.
     *
     * <p>A question fails if it is about a row that has just gone. The wrapper's own class prints that failure, and some
     * applications then report a bug of theirs in a dialog.
     */
    public static <T> T invokeInSwing(Callable<T> question, T ifItFails) {
        try {
            if (EventQueue.isDispatchThread()) {
                return question.call();
            }
            DelayedReactions.await();
            return onEventThread(question);
        } catch (Exception failure) {
            return ifItFails;
        }
    }

    public static void invokeInSwing(Runnable action) {
        if (EventQueue.isDispatchThread()) {
            action.run();
        } else {
            EventQueue.invokeLater(action);
        }
    }

    static <T> T onEventThread(Callable<T> question) throws ExecutionException, InterruptedException {
        FutureTask<T> answer = new FutureTask<>(question);
        EventQueue.invokeLater(answer);
        return answer.get();
    }
}
