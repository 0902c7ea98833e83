package debugmcp;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.internal.misc.Unsafe;

/** The instance fields of one class. They are read without opening any module to the program. */
final class Fields {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final ClassValue<Fields> ALL = new ClassValue<>() {
    @Override
    protected Fields computeValue(Class<?> type) {
      return new Fields(type);
    }
  };

  record Slot(String name, char type, long offset) {
    Object object(Object owner) {
      return type == 'L' ? UNSAFE.getReference(owner, offset) : null;
    }

    /** As a probe would give it. */
    long number(Object owner) {
      return switch (type) {
        case 'Z', 'B' -> UNSAFE.getByte(owner, offset);
        case 'C' -> UNSAFE.getChar(owner, offset);
        case 'S' -> UNSAFE.getShort(owner, offset);
        case 'I' -> UNSAFE.getInt(owner, offset);
        case 'F' -> Double.doubleToRawLongBits(UNSAFE.getFloat(owner, offset));
        case 'J', 'D' -> UNSAFE.getLong(owner, offset);
        default -> 0;
      };
    }
  }

  final String name;
  /** The nearest class of the JDK's among itself and its superclasses. */
  final String base;
  final boolean isOfJdk;
  /** Those that are not the JDK's or the compiler's, the superclass's first. */
  final List<Slot> shown = new ArrayList<>();
  boolean isWhole = true;
  /** For Previews, which works it out once. */
  Previews.Form form;
  private final Map<String, Slot> byName = new HashMap<>();

  private Fields(Class<?> type) {
    String full = type.getName();
    String local = full.substring(full.lastIndexOf('.') + 1);
    int lambda = local.indexOf("$$Lambda"), nested = local.lastIndexOf('$') + 1;
    boolean isNamed = nested < local.length() && Character.isLetter(local.charAt(nested));
    name = lambda >= 0 ? local.substring(0, lambda + 8) : isNamed ? local.substring(nested) : local;
    ClassLoader loader = type.getClassLoader();
    isOfJdk = loader == null || loader == ClassLoader.getPlatformClassLoader();
    Fields above = type.getSuperclass() == null ? null : ALL.get(type.getSuperclass());
    base = isOfJdk ? full : above.base;
    if (above != null) {
      shown.addAll(above.shown);
      byName.putAll(above.byName);
      isWhole = above.isWhole;
    }
    for (Field field : declaredIn(type)) {
      if (Modifier.isStatic(field.getModifiers())) continue;
      char letter = field.getType().isPrimitive() ? field.getType().descriptorString().charAt(0) : 'L';
      Slot slot = new Slot(field.getName(), letter, UNSAFE.objectFieldOffset(field));
      // A subclass's field must not stand in for one that the JDK's layout is read by.
      if (isOfJdk || !byName.containsKey(slot.name)) byName.put(slot.name, slot);
      if (!isOfJdk && !field.isSynthetic() && lambda < 0) shown.add(slot);
    }
  }

  static Fields of(Object object) {
    return ALL.get(object.getClass());
  }

  /** Null if the object has no such field. */
  static Object get(Object owner, String name) {
    Slot slot = owner == null ? null : of(owner).byName.get(name);
    return slot == null ? null : slot.object(owner);
  }

  static Slot slot(Object owner, String name) {
    return of(owner).byName.get(name);
  }

  static int count(Object owner, String name) {
    return (int) slot(owner, name).number(owner);
  }

  /** Makes a boolean true. */
  static void set(Object owner, String name) {
    UNSAFE.putBoolean(owner, UNSAFE.objectFieldOffset(owner.getClass(), name), true);
  }

  /** Listing fields loads their types, which must not run a class loader of the user's, and may fail. */
  private Field[] declaredIn(Class<?> type) {
    try {
      if (isOfJdk || !Agent.PATHS.containsKey(type.getClassLoader().getClass().getName())) return type.getDeclaredFields();
    } catch (LinkageError | SecurityException e) {
      // It is shown without them.
    }
    isWhole = false;
    return new Field[0];
  }
}
