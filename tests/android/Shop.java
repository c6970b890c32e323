package shop;

/** The program of the tests. Each class gives the compilers one thing to do. */
public class Shop {
    static final long LARGE = 1L << 40; // takes two slots of a constant pool

    public static void main(String[] words) {
        Shape shape = words.length > 1 ? new Circle() : new Square();
        Cart cart = new Cart();
        cart.add(words.length);
        cart.add(shape, new long[words.length][]);
        cart.log(words[0]);
        System.out.println(cart.total(words.length, "unused") + Tax.rate(words.length));
        new Thread(cart.later()).start();
        new Café().𝒜(words[0]);
    }

    static native void beep();
}

interface Shape {
    double area();
}

class Circle implements Shape {
    public double area() { return Math.random(); }
}

class Square implements Shape {
    public double area() { return System.nanoTime(); }
}

class Base {
    public native int hashCode(); // keeps its name, so the mapping does not list it
    void log(String text) { System.out.println(text); }
}

class Cart extends Base {
    private int sum;

    void add(int price) { sum += twice(price); }
    void add(Shape shape, long[][] sizes) { sum += shape.area() + sizes.length; }
    private int twice(int price) { return 2 * sum / price; } // R8 inlines it
    Runnable later() { return () -> add(sum); }              // D8 adds a class and methods
    int total(int count, String unused) {                    // R8 drops a parameter
        return count == 0 ? sum : total(count - 1, "") + total(count / 2, "");
    }
    void neverCalled() { }
}

class Tax {
    static int rate(int count) { return count / 7; } // R8 inlines it into another class
}

class Café {
    void 𝒜(String text) { System.err.println(text); } // above U+FFFF, where the two UTF-8s differ
}
