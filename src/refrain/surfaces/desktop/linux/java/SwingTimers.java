package org.GNOME.Accessibility;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import javax.swing.Timer;

/** Reads Swing's queue of timers, to which there is no public way. */
final class SwingTimers {
    private SwingTimers() {}

    /**
     * Returns an entry for each running timer of the application's. A timer gets a new one each time that it is started.
     *
     * <p>Swing's own timers, such as the caret's, are left out. So are all of them in a Java that shuts this way.
     */
    static List<Delayed> pending() {
        List<Delayed> entries = new ArrayList<>();
        try {
            Lookup lookup = fullAccess();
            Class<?> queues = Class.forName("javax.swing.TimerQueue");
            Object queue = lookup.findStatic(queues, "sharedInstance", MethodType.methodType(queues)).invoke();
            for (Delayed entry : (DelayQueue<?>) lookup.findGetter(queues, "queue", DelayQueue.class).invoke(queue)) {
                Timer timer = (Timer) lookup.findGetter(entry.getClass(), "timer", Timer.class).invoke(entry);
                if (Arrays.stream(timer.getActionListeners()).anyMatch(each -> each.getClass().getClassLoader() != null)) {
                    entries.add(entry);
                }
            }
        } catch (Throwable shut) {
            entries.clear();
        }
        return entries;
    }

    /** The option --add-opens would do, but Java 8 does not start with it, and the application's Java is not known. */
    private static Lookup fullAccess() throws ReflectiveOperationException {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe"), lookup = Lookup.class.getDeclaredField("IMPL_LOOKUP");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, lookup);
        Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, lookup);
        return (Lookup) type.getMethod("getObject", Object.class, long.class).invoke(unsafe, base, offset);
    }
}
