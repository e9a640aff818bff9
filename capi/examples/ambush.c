// What any actor can do, in C99. Two threads give orders through command buffers: an archer aims and is stunned in
// mid-draw, a swordsman flinches as he walks, and a second archer rides behind a knight. A sentry has a driver in C.
//
//     throng demo --bank army.throng
//     cc ambush.c $(pkg-config --cflags --libs throng) -pthread -o ambush && ./ambush army.throng

#include <throng.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ThrongStatus status) {
    if (status == THRONG_OK) return;
    fprintf(stderr, "error: %s\n", throng_last_error());
    exit(1);
}

static ThrongHandle find(const ThrongBank *bank, uint32_t kind, const char *name) {
    ThrongHandle handle = 0;
    check(throng_bank_find(bank, kind, throng_text(name), &handle));
    return handle;
}

// The sentry's driver. He stands until he is poisoned, falls when the poison acts, and reports his death once he is down.

typedef struct {
    ThrongHandle stand, fall, death;
} SentryArt;

// The crowd keeps one for each actor, and hashes and saves it.
typedef struct {
    uint64_t fell_at_us;
} SentryState;

typedef struct {
    uint64_t acts_in_us;
} Poison;

static void drive_sentry(void *user, ThrongTurn *turn, const ThrongCue *cue, void *memory) {
    const SentryArt *art = user;
    SentryState *state = memory;
    const Poison *poison = cue->command;
    const ThrongPlainOptions once = {.size = sizeof(ThrongPlainOptions), .flags = THRONG_PLAY_ONCE};
    switch (cue->kind) {
    case THRONG_CUE_KIND_START:
        check(throng_plain_play(turn, &cue->actor, 1, art->stand, 1.0f, NULL));
        break;
    case THRONG_CUE_KIND_COMMAND:
        check(throng_turn_wake_in(turn, poison->acts_in_us));
        break;
    case THRONG_CUE_KIND_ALARM:
        state->fell_at_us = cue->own_time_us;
        check(throng_plain_cross_fade(turn, &cue->actor, 1, art->fall, 1.0f, 100000, &once));
        break;
    case THRONG_CUE_KIND_EVENT:
        if (cue->event->kind == THRONG_EVENT_KIND_END) check(throng_turn_note(turn, art->death));
        break;
    default:
        break;
    }
}

// The two threads read this, and each fills its own buffer. Neither touches the crowd.
typedef struct {
    const ThrongBank *bank;
    ThrongCommandBuffer *orders, *spells;
    ThrongHandle sentry_driver, chest;
    ThrongActor archer, swordsman, rider, passenger, sentry, deserter;
} Scene;

static void *give_orders(void *argument) {
    const Scene *scene = argument;
    ThrongSink *sink = scene->orders;

    const ThrongHandle shoot = find(scene->bank, THRONG_KIND_NAME, "attack_ranged");
    const ThrongAttack hits = {.repeat_us = 1000000, .first_hit_us = 600000};
    check(throng_unit_attack(sink, &scene->archer, 1, shoot, hits, NULL));
    const ThrongAngles left = {.yaw = 60.0f, .pitch = 0.0f};
    const ThrongActorAimOptions slowly = {.size = sizeof(ThrongActorAimOptions), .speed = 25.0f};
    check(throng_actor_aim(sink, &scene->archer, &left, 1, scene->chest, &slowly));

    const ThrongActor marchers[] = {scene->swordsman, scene->rider, scene->deserter};
    check(throng_unit_walk(sink, marchers, 3, 1.5f, NULL));
    const ThrongHandle saddle = find(scene->bank, THRONG_KIND_NAME, "rider");
    const ThrongSocketOptions behind = {.size = sizeof(ThrongSocketOptions),
                                        .offset = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -0.5f}}};
    check(throng_actor_attach(sink, &scene->passenger, &scene->rider, 1, saddle, &behind));
    return NULL;
}

static void *cast_spells(void *argument) {
    const Scene *scene = argument;
    ThrongSink *sink = scene->spells;

    // A stun of 700 ms.
    check(throng_actor_set_time_scale(sink, &scene->archer, 1, 0.0f, 1000000));
    check(throng_actor_set_time_scale(sink, &scene->archer, 1, 1.0f, 1700000));

    // The army has no flinch, so this is a little of its fall of 1.5 s, at three times the speed.
    const ThrongHandle fall = find(scene->bank, THRONG_KIND_CLIP, "swordsman.glb#Death");
    const ThrongPlainOptions flinch = {.size = sizeof(ThrongPlainOptions),
                                       .flags = THRONG_PLAY_OVERLAY | THRONG_PLAY_THEN_FADE_OUT,
                                       .at_us = 250000,
                                       .end_fade_us = 200000};
    check(throng_plain_blend(sink, &scene->swordsman, 1, fall, 3.0f, 0.2f, 50000, &flinch));

    const Poison poison = {.acts_in_us = 1234567};
    check(throng_actor_tell(sink, &scene->sentry, 1, scene->sentry_driver, &poison, sizeof poison, 0));
    return NULL;
}

// A driver of 0 leaves the unit to its states.
static ThrongActor spawn(ThrongCrowd *crowd, const ThrongBank *bank, const char *unit, ThrongHandle driver) {
    const ThrongSpawnOptions options = {.size = sizeof(ThrongSpawnOptions), .driver = driver};
    ThrongActor actor = 0;
    check(throng_crowd_spawn(crowd, find(bank, THRONG_KIND_UNIT, unit), &options, &actor, 1));
    return actor;
}

static void apply(ThrongCrowd *crowd, ThrongCommandBuffer *buffer) {
    ThrongRefusal refusals[8];
    size_t count = 0;
    check(throng_crowd_apply(crowd, buffer, &count));
    check(throng_command_buffer_refusals(buffer, refusals, 8, &count));
    for (size_t place = 0; place < count; place++) {
        const char *why = refusals[place].status == THRONG_STALE_ACTOR ? "its actor has gone" : "it does not fit";
        printf("Command %zu is refused: %s\n", refusals[place].index, why);
    }
}

static void report(void *user, const ThrongEvent *event) {
    const Scene *scene = user;
    const char *what = NULL;
    if (event->actor == scene->archer && event->kind == THRONG_EVENT_KIND_EVENT) what = "An arrow leaves";
    if (event->actor == scene->swordsman && event->kind == THRONG_EVENT_KIND_END) what = "The flinch ends";
    if (event->actor == scene->sentry && event->kind == THRONG_EVENT_KIND_NOTE) what = "The sentry is dead";
    if (what) printf("%s at %" PRIu64 " us\n", what, event->time_us);
}

int main(int count, char *arguments[]) {
    ThrongBank *bank = NULL;
    ThrongCrowd *crowd = NULL;
    const ThrongSpan *span = NULL;
    check(throng_bank_open(throng_text(count > 1 ? arguments[1] : "army.throng"), &bank));
    check(throng_crowd_create(bank, &crowd));
    check(throng_crowd_span(crowd, &span));

    SentryArt art = {.stand = find(bank, THRONG_KIND_CLIP, "spearman.glb#Idle"),
                     .fall = find(bank, THRONG_KIND_CLIP, "spearman.glb#Death"),
                     .death = find(bank, THRONG_KIND_NAME, "death")};
    Scene scene = {.bank = bank, .chest = find(bank, THRONG_KIND_NAME, "chest")};
    check(throng_crowd_add_driver(crowd, throng_text("sentry"), drive_sentry, &art, &scene.sentry_driver));
    scene.sentry = spawn(crowd, bank, "units/spearman", scene.sentry_driver);
    scene.archer = spawn(crowd, bank, "units/archer", 0);
    scene.swordsman = spawn(crowd, bank, "units/swordsman", 0);
    scene.rider = spawn(crowd, bank, "units/rider", 0);
    scene.passenger = spawn(crowd, bank, "units/archer", 0);
    scene.deserter = spawn(crowd, bank, "units/swordsman", 0);

    pthread_t general, wizard;
    check(throng_command_buffer_create(&scene.orders));
    check(throng_command_buffer_create(&scene.spells));
    if (pthread_create(&general, NULL, give_orders, &scene) || pthread_create(&wizard, NULL, cast_spells, &scene)) return 1;
    check(throng_crowd_despawn(crowd, &scene.deserter, 1, 0));
    if (pthread_join(general, NULL) || pthread_join(wizard, NULL)) return 1;
    // Every peer applies them in this order, whichever thread was done first.
    apply(crowd, scene.orders);
    apply(crowd, scene.spells);

    const uint64_t turn_us = 200000, end_us = 2800000;
    for (uint64_t now_us = 0; now_us < end_us; now_us += turn_us) {
        check(throng_crowd_advance_with(crowd, turn_us, report, &scene));
    }

    ThrongAngles angles;
    check(throng_span_aims(span, end_us, scene.chest, THRONG_ANY_MODEL, &scene.archer, &angles, 1));
    printf("The archer has turned by %.1f degrees\n", (double)angles.yaw);
    ThrongActor host = 0;
    check(throng_span_hosts(span, end_us, &scene.passenger, &host, 1));
    printf("The passenger is %s\n", host == scene.rider ? "on the horse" : "on foot");
    SentryState sentry;
    check(throng_crowd_driver_state(crowd, scene.sentry, scene.sentry_driver, &sentry, sizeof sentry));
    printf("The sentry fell at %" PRIu64 " us\n", sentry.fell_at_us);

    check(throng_command_buffer_destroy(scene.orders));
    check(throng_command_buffer_destroy(scene.spells));
    check(throng_crowd_destroy(crowd));
    check(throng_bank_destroy(bank));
    return 0;
}
