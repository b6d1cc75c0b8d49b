/* C++ in kernels: allocation, virtual calls, static variables, lambdas and templates. */
#include <assert.h>
#include <simt.h>
#include <stdio.h>

namespace
{

struct Announced {
    const char *name;
    explicit Announced(const char *name) : name(name)
    {
        printf("+%s ", name);
    }
    ~Announced()
    {
        printf("-%s ", name);
    }
} global("global");

struct Shape {
    unsigned owner = simt_global_id();
    virtual ~Shape() = default;
    virtual unsigned corners() const = 0;
};

template <unsigned count> struct Polygon : Shape {
    unsigned corners() const override
    {
        return count;
    }
};

struct alignas(128) Padded {
    unsigned value = 3;
};

unsigned initialisations;

unsigned slow_initialiser()
{
    for (volatile unsigned i = 0; i < 1000; i = i + 1)
        continue;
    return ++initialisations;
}

unsigned shared_static()
{
    static unsigned value = slow_initialiser();
    return value;
}

template <typename Body> void for_each_thread(unsigned threads, Body body)
{
    int status =
        simt_launch([](void *arg) { (*static_cast<Body *>(arg))(); }, &body, 2, threads / 2);
    assert(status == 0);
}

} // namespace

int main()
{
    static Announced local("local");
    unsigned total = 0;

    for_each_thread(100, [&total] {
        assert(shared_static() == 1);

        Shape *volatile shape = simt_global_id() % 2 ? static_cast<Shape *>(new Polygon<3>)
                                                     : static_cast<Shape *>(new Polygon<4>);
        Padded *volatile padded = new Padded[2];
        unsigned *volatile zeros = new unsigned[simt_global_id() + 1]();

        assert(shape->owner == simt_global_id() && reinterpret_cast<uintptr_t>(padded) % 128 == 0);
        __atomic_fetch_add(&total, shape->corners() + padded[1].value + zeros[simt_global_id()],
                           __ATOMIC_RELAXED);
        delete shape;
        delete[] padded;
        delete[] zeros;
    });
    printf("%u ", total);
}
