// The least that plays a unit, in C99: an archer shoots, and a callback hears each shot.
//
//     throng demo --bank army.throng
//     cc first.c $(pkg-config --cflags --libs throng) -o first && ./first army.throng

#include <throng.h>

#include <inttypes.h>
#include <stdio.h>

static void report(void *user, const ThrongEvent *event) {
    if (event->kind == THRONG_EVENT_KIND_EVENT) fprintf(user, "An arrow leaves at %" PRIu64 " us\n", event->time_us);
}

int main(int count, char *arguments[]) {
    const ThrongAttack hits = {.repeat_us = 1000000, .first_hit_us = 600000};
    ThrongBank *bank = NULL;
    ThrongCrowd *crowd = NULL;
    ThrongHandle unit = 0, state = 0;
    ThrongActor archer = 0;

    // THRONG_OK is 0, so this stops at the first refusal.
    const bool failed = throng_bank_open(throng_text(count > 1 ? arguments[1] : "army.throng"), &bank) ||
                        throng_bank_find(bank, THRONG_KIND_UNIT, throng_text("units/archer"), &unit) ||
                        throng_bank_find(bank, THRONG_KIND_NAME, throng_text("attack_ranged"), &state) ||
                        throng_crowd_create(bank, &crowd) ||
                        throng_crowd_spawn(crowd, unit, NULL, &archer, 1) ||
                        throng_unit_attack(crowd, &archer, 1, state, hits, NULL) ||
                        throng_crowd_advance_with(crowd, 3000000, report, stdout);
    if (failed) fprintf(stderr, "error: %s\n", throng_last_error());
    throng_crowd_destroy(crowd);
    throng_bank_destroy(bank);
    return failed;
}
