// A stand-in for an engine's job system.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class Pool {
public:
    explicit Pool(unsigned size) {
        while (threads.size() < size) threads.emplace_back([this] { serve(); });
    }

    Pool(const Pool &) = delete;
    Pool &operator=(const Pool &) = delete;

    ~Pool() {
        {
            std::lock_guard lock(mutex);
            closing = true;
        }
        changed.notify_all();
        for (auto &thread : threads) thread.join();
    }

    // Calls `job` with each number below `jobs`, and returns when all have ended.
    void run(size_t jobs, std::function<void(size_t)> job) {
        std::unique_lock lock(mutex);
        work = std::move(job);
        waiting = unfinished = jobs;
        changed.notify_all();
        changed.wait(lock, [this] { return unfinished == 0; });
    }

private:
    void serve() {
        std::unique_lock lock(mutex);
        for (;;) {
            changed.wait(lock, [this] { return closing || waiting > 0; });
            if (closing) return;
            const size_t number = --waiting;
            lock.unlock();
            work(number);
            lock.lock();
            if (--unfinished == 0) changed.notify_all();
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::function<void(size_t)> work;
    size_t waiting = 0, unfinished = 0;
    bool closing = false;
    std::vector<std::thread> threads;
};
