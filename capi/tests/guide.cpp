// Runs the C++ of docs/integration.md, which `.ci/capi` gathers into guide.inc.
//
//     guide BANK PATCHED_BANK

#include "guide.inc"

#include <cinttypes>
#include <cstdio>

#include "../examples/pool.h"

int main(int count, char *arguments[]) try {
    if (count != 3) throw std::runtime_error("usage: guide BANK PATCHED_BANK");
    Army army;
    Pool pool{2};
    std::vector<ThrongVisible> visible;
    const auto play_second = [&] {
        size_t arrows = 0;
        uint64_t last_us = 0;
        for (int turn = 0; turn < 5; turn++) {
            play_turn(army, [&](const ThrongEvent &event, const ThrongTransform &) { arrows++, last_us = event.time_us; });
        }
        ThrongSpanInfo span{};
        check(throng_span_info(army.span, &span, sizeof span));
        animate(army, span.end_us, visible, [&](size_t jobs, const auto &job) { pool.run(jobs, job); });
        if (army.draws.size() <= visible.size()) throw std::runtime_error("the archers were drawn without their props");
        std::printf("%zu arrows at %" PRIu64 "\n", arrows, last_us);
    };

    start(army, arguments[1]);
    const ThrongRunTasks run = [](void *user, size_t tasks, ThrongTask task, void *context) {
        static_cast<Pool *>(user)->run(tasks, [=](size_t) { task(context); });
    };
    share_turns(army, 2, run, &pool);
    for (const ThrongActor actor : army.actors) visible.push_back({{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}}, actor, 1, 0});
    const std::vector<uint8_t> saved = (play_second(), save(army));
    play_second();
    load(army, saved);
    play_second();

    const ThrongHandle old_archer = army.archer;
    if (reload(army, "no such bank") || !reload(army, arguments[2]) || army.archer == old_archer) {
        throw std::runtime_error("the reload went wrong");
    }
    play_second();

    ThrongCommandBuffer *buffer = nullptr;
    check(throng_command_buffer_create(&buffer));
    stun(buffer, army.actors, 3'000'000);
    apply_all(army, {buffer});
    check(throng_command_buffer_destroy(buffer));
    add_faction(army, arguments[1]);
    ThrongHandle rider = 0;
    check(throng_bank_find(army.bank, THRONG_KIND_UNIT, throng_text("units/rider"), &rider));
    size_t early_events = 0;
    check(throng_crowd_advance(army.crowd, 1'000'000, &early_events));
    play_second();
    finish(army);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
