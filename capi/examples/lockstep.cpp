// An engine's loop: lockstep turns of 200 ms, frames drawn in between on its own threads, missiles launched on their
// events, a rollback and a saved game. lockstep.rs fights the same battle straight through, and gets the same hash.
//
//     throng demo --bank army.throng
//     lockstep army.throng

#include <throng.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "pool.h"

constexpr size_t SOLDIERS = 600;
constexpr int TURNS = 100;
constexpr uint64_t TURN_US = 200'000, FRAME_US = 50'000, FLIGHT_US = 700'000;

static void check(ThrongStatus status) {
    if (status == THRONG_OK) return;
    std::fprintf(stderr, "error: %s\n", throng_last_error());
    std::exit(1);
}

// Soldier `i` faces soldier `i ^ 1`. The first actors of a crowd get the indices 0, 1, 2 and so on.
struct Soldier {
    ThrongActor actor;
    ThrongUnitAttack attack;
    // Lengths are whole millimetres, and `distance` is from the middle of the field.
    int distance, reach, health;
    bool fighting;
};

struct Missile {
    ThrongActor actor;
    size_t target;
    uint64_t lands_us;
    ThrongTransform start;
};

// The game's own lockstep state, which is rolled back and saved together with the crowd.
struct Game {
    std::vector<Soldier> soldiers;
    std::vector<Missile> missiles;
    uint64_t now_us = 0, hash = 0, blows = 0, arrows = 0;

    void mix(uint64_t value) { hash = (hash ^ value) * 0x100000001b3; }
};

static const ThrongSpan *span_of(const ThrongCrowd *crowd) {
    const ThrongSpan *span = nullptr;
    check(throng_crowd_span(crowd, &span));
    return span;
}

static Game muster(const ThrongBank *bank, ThrongCrowd *crowd) {
    const char *templates[] = {"units/swordsman", "units/archer", "units/rider"};
    const int reaches[] = {1500, 15000, 2000};
    Game game;
    for (uint64_t index = 0; index < SOLDIERS; index++) {
        Soldier soldier{0, {}, 9000, reaches[index % 3], 4 + int(index % 5), false};
        ThrongHandle unit = 0;
        size_t attacks = 0;
        check(throng_bank_find(bank, THRONG_KIND_UNIT, throng_text(templates[index % 3]), &unit));
        check(throng_unit_attacks(bank, unit, &soldier.attack, 1, &attacks));

        ThrongSpawnOptions options{};
        options.size = sizeof options;
        options.seeds = &index;
        options.seed_count = 1;
        check(throng_crowd_spawn(crowd, unit, &options, &soldier.actor, 1));
        game.soldiers.push_back(soldier);
    }
    return game;
}

// `halt` stands for a player's order.
static void give_orders(Game &game, ThrongCrowd *crowd, bool halt) {
    for (size_t index = 0; index < SOLDIERS; index++) {
        Soldier &soldier = game.soldiers[index];
        const Soldier &enemy = game.soldiers[index ^ 1];
        if (soldier.health <= 0) {
            check(throng_unit_die(crowd, &soldier.actor, 1, nullptr));
        } else if (halt || enemy.health <= 0) {
            check(throng_unit_idle(crowd, &soldier.actor, 1, nullptr));
        } else if (soldier.distance + enemy.distance > soldier.reach) {
            check(throng_unit_walk(crowd, &soldier.actor, 1, 1.5f, nullptr));
            soldier.distance -= 300;
        } else if (!soldier.fighting) {
            check(throng_unit_attack(crowd, &soldier.actor, 1, soldier.attack.state, soldier.attack.attack, nullptr));
            soldier.fighting = true;
        }
    }
}

static void play_turn(Game &game, ThrongCrowd *crowd, std::vector<ThrongEvent> &events, bool halt) {
    give_orders(game, crowd, halt);
    size_t count = 0;
    check(throng_crowd_advance(crowd, TURN_US, &count));
    game.now_us += TURN_US;
    events.resize(count);
    check(throng_crowd_events(crowd, events.data(), events.size(), &count));

    for (const ThrongEvent &event : events) {
        game.mix(event.time_us);
        game.mix(event.actor);
        if (event.kind != THRONG_EVENT_KIND_EVENT) continue;
        const size_t target = THRONG_ACTOR_INDEX(event.actor) ^ 1;
        if (!event.projectile) {
            game.soldiers[target].health--;
            game.blows++;
            continue;
        }
        Missile missile{0, target, event.time_us + FLIGHT_US, {}};
        check(throng_span_launch_points(span_of(crowd), &event, &missile.start, 1));
        check(throng_crowd_spawn(crowd, event.projectile, nullptr, &missile.actor, 1));
        uint32_t height = 0;
        std::memcpy(&height, &missile.start.rows[7], sizeof height);
        game.mix(height);
        game.missiles.push_back(missile);
        game.arrows++;
    }

    // All fly for as long, so they land in the order of their launch.
    while (!game.missiles.empty() && game.missiles.front().lands_us <= game.now_us) {
        game.soldiers[game.missiles.front().target].health--;
        check(throng_crowd_despawn(crowd, &game.missiles.front().actor, 1, 0));
        game.missiles.erase(game.missiles.begin());
    }
}

class Renderer {
public:
    Renderer() { check(throng_frame_create(nullptr, &frame)); }
    Renderer(const Renderer &) = delete;
    Renderer &operator=(const Renderer &) = delete;
    ~Renderer() { throng_frame_destroy(frame); }

    // Returns how many models it drew.
    size_t draw(const Game &game, const ThrongSpan *span, uint64_t time_us) {
        list_visible(game, time_us);
        ThrongPlan plan{};
        check(throng_frame_plan(frame, span, time_us, visible.data(), visible.size(), &plan));
        palettes.resize(plan.palette_bytes / sizeof(Line));
        draws.resize(plan.draw_count);

        size_t jobs = 0;
        check(throng_frame_start_jobs(frame, palettes.data(), plan.palette_bytes, &jobs));
        pool.run(jobs, [this](size_t job) { check(throng_frame_run_job(frame, job)); });
        check(throng_frame_draws(frame, 0, draws.data(), draws.size()));
        // A renderer would upload the palettes here, and draw each record's mesh.
        return draws.size();
    }

private:
    // Palettes are written fastest in whole cache lines.
    struct alignas(64) Line : std::array<float, 16> {};

    static ThrongTransform place(const Game &game, size_t index, float height, float ahead) {
        const float side = index % 2 ? -1.f : 1.f, back = float(game.soldiers[index].distance) / 1000 - ahead;
        return {{side, 0, 0, float(index & ~size_t{1}), 0, 1, 0, height, 0, 0, side, -side * back}};
    }

    void list_visible(const Game &game, uint64_t time_us) {
        visible.clear();
        for (size_t index = 0; index < SOLDIERS; index++) {
            visible.push_back({place(game, index, 0, 0), game.soldiers[index].actor, 1, 0});
        }
        for (const Missile &missile : game.missiles) {
            // One that was spawned after this turn is in the next turn's span.
            if (missile.lands_us - FLIGHT_US + TURN_US > game.now_us) continue;
            const size_t archer = missile.target ^ 1;
            const float flown = 1 - float(missile.lands_us - time_us) / FLIGHT_US;
            const float gap = float(game.soldiers[archer].distance + game.soldiers[missile.target].distance) / 1000;
            visible.push_back({place(game, archer, missile.start.rows[7], flown * gap), missile.actor, 1, 0});
        }
    }

    Pool pool{4};
    ThrongFrame *frame = nullptr;
    std::vector<ThrongVisible> visible;
    std::vector<Line> palettes;
    std::vector<ThrongDraw> draws;
};

// A peer's order was guessed, and turns out to be wrong: three turns are played and taken back.
static void guess_and_roll_back(Game &game, ThrongCrowd *crowd, std::vector<ThrongEvent> &events) {
    const Game confirmed_game = game;
    ThrongCrowd *confirmed = nullptr;
    check(throng_crowd_clone(crowd, &confirmed));
    for (int turn = 0; turn < 3; turn++) play_turn(game, crowd, events, true);

    game = confirmed_game;
    check(throng_crowd_copy(crowd, confirmed));
    check(throng_crowd_destroy(confirmed));
}

// The bytes would go into the saved game, beside the game's own state.
static ThrongCrowd *save_and_load(const ThrongBank *bank, ThrongCrowd *crowd) {
    size_t size = 0;
    check(throng_crowd_snapshot(crowd, nullptr, 0, &size));
    std::vector<uint8_t> saved(size);
    check(throng_crowd_snapshot(crowd, saved.data(), saved.size(), &size));
    check(throng_crowd_destroy(crowd));

    ThrongCrowd *loaded = nullptr;
    check(throng_crowd_restore(bank, saved.data(), saved.size(), &loaded));
    return loaded;
}

int main(int count, char *arguments[]) {
    if (count != 2) {
        std::fprintf(stderr, "usage: lockstep BANK\n");
        return 2;
    }
    ThrongBank *bank = nullptr;
    ThrongCrowd *crowd = nullptr;
    check(throng_bank_open(throng_text(arguments[1]), &bank));
    check(throng_crowd_create(bank, &crowd));

    Game game = muster(bank, crowd);
    Renderer renderer;
    std::vector<ThrongEvent> events;
    size_t most_models = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        if (turn == 30) guess_and_roll_back(game, crowd, events);
        if (turn == 36) crowd = save_and_load(bank, crowd);
        play_turn(game, crowd, events, false);
        for (uint64_t time_us = game.now_us - TURN_US; time_us < game.now_us; time_us += FRAME_US) {
            most_models = std::max(most_models, renderer.draw(game, span_of(crowd), time_us));
        }
    }

    uint64_t hash = 0;
    check(throng_crowd_hash(crowd, &hash));
    game.mix(hash);
    std::printf("The largest frame had %zu models\n", most_models);
    std::printf("%" PRIu64 " blows, %" PRIu64 " arrows, hash %016" PRIx64 "\n", game.blows, game.arrows, game.hash);
    check(throng_crowd_destroy(crowd));
    check(throng_bank_destroy(bank));
}
