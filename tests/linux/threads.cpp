// OpenMP and pthreads features. What it prints depends only on the number of threads.
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <omp.h>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static void openmp()
{
    std::vector<long> squares(1000);
    long sum = 0, critical = 0, atomic = 0, singles = 0;
#pragma omp parallel for
    for (int i = 0; i < 1000; i++)
        squares[i] = (long)i * i;
#pragma omp parallel for schedule(dynamic, 3) reduction(+ : sum)
    for (int i = 0; i < 1000; i++)
        sum += squares[i] % (i % 7 + 2);
#pragma omp parallel
    for (int round = 0; round < 3; round++) {
#pragma omp critical
        critical += omp_get_thread_num();
#pragma omp atomic
        atomic += 2;
#pragma omp barrier
#pragma omp single
        singles += critical;
    }
    printf("%d threads: %ld %ld %ld %ld\n", omp_get_max_threads(), sum, critical, atomic, singles);
}

static thread_local std::string own = "thread";

static size_t throw_and_catch(int id)
{
    own += std::to_string(id);
    try {
        if (id % 3)
            throw std::runtime_error(own);
        return 0;
    } catch (const std::exception &error) {
        return std::string(error.what()).size();
    }
}

// The threads take turns in reverse order of their creation.
static void relay(int count)
{
    std::mutex mutex;
    std::condition_variable changed;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, count);
    int turn = count - 1;
    size_t digest = 0;
    std::vector<std::thread> threads(count);
    for (int id = 0; id < count; id++) {
        threads[id] = std::thread([&, id] {
            size_t caught = throw_and_catch(id);
            pthread_barrier_wait(&barrier);
            std::unique_lock<std::mutex> lock(mutex);
            changed.wait(lock, [&] { return turn == id; });
            digest = digest * 31 + caught + turn--;
            changed.notify_all();
        });
    }
    for (auto &thread : threads)
        thread.join();
    printf("relay %zu, %s\n", digest, own.c_str());
}

static void time_outs()
{
    using namespace std::chrono_literals;
    std::mutex mutex;
    std::condition_variable never;
    std::unique_lock<std::mutex> lock(mutex);
    bool alone = never.wait_for(lock, 2ms) == std::cv_status::timeout;
    volatile bool awake = false;
    std::thread sleeper([&] {
        std::this_thread::sleep_for(5ms);
        awake = true;
    });
    while (!awake)
        std::this_thread::yield();
    sleeper.join();
    printf("timed out %d\n", alone);
}

int main()
{
    relay(omp_get_max_threads());
    time_outs();
    relay(2);
    openmp();
    return 3;
}
