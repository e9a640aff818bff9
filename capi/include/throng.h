// Throng, a crowd animation runtime for RTS engines. MIT OR Apache-2.0.
// cbindgen generates this file from the sources of the throng-c crate, so make changes there.
//
// Status     A function returns THRONG_OK or why it refused, and throng_last_error() has the message. A null or
//            misaligned pointer, a stale actor, a foreign handle, a short buffer and a bug in Throng are all refusals.
// Pointers   What cannot be checked is the caller's to keep: a pointer has as many items behind it as the size beside it
//            says, buffers do not overlap, and nothing is used after it is destroyed. A pointer with a size of 0, a
//            pointer to options and an object to destroy may be null. A pointer with no size beside it is to one item.
// Lists      A function that takes `capacity` and `count` sets `count` to the length of the whole list. If that is more
//            than `capacity` it writes what fits and returns THRONG_SHORT_BUFFER, unless the buffer is null, which asks
//            for the length alone.
// Batches    A call on several actors stops at the first that is refused, and its message starts with that item's place.
//            Those before it stay done.
// Sinks      A function that takes a ThrongSink gives a command. Hand it the crowd, or a ThrongCommandBuffer to apply
//            later; a driver's callback hands it its ThrongTurn.
// Options    Zero a struct of options, set its `size` to its sizeof, and then set what you need: a field of 0 takes its
//            default. Later versions add fields at the end, and a program that lacks them goes on working.
// Growth     A description with `size` beside it takes its sizeof, and may gain fields at its end too. Every other struct
//            keeps its size for good, and its `reserved` fields are 0. Enums may gain values.
// Times      They are microseconds. An instant counts from the making of the crowd, and a duration other than a
//            turn's step is an hour at most.
// Threads    Throng starts none. Any number of calls that read an object can run at once, and one that changes it runs
//            alone. Nothing waits: a call that would clash returns THRONG_BUSY. An object is not tied to a thread.
// Memory     It comes from the system's allocator, and running out of it ends the program. What a `_create`, `_clone` or
//            other call makes through a `**` is the caller's to destroy, in any order; a crowd's own span is not.
// Lockstep   Events, queries and the hash are bit-identical on every machine, given the default floating-point mode.

#ifndef THRONG_H
#define THRONG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A small number that no other actor in the span has, for a game's own arrays. Later actors reuse it.
#define THRONG_ACTOR_INDEX(actor) ((size_t)((actor) & 0xffffffffu))

// A small number that no other such thing in the bank has, for a game's own arrays. Clips leave gaps, so size an array
// by the highest.
#define THRONG_HANDLE_INDEX(handle) ((size_t)((handle) & 0x7ffffffu))

// The version of this header, as `major * 1000000 + minor * 1000 + patch`.
#define THRONG_VERSION_NUMBER 1000

// Plays a seeded unit's free clips at exactly their speed, and not up to 5% faster or slower.
#define THRONG_SPAWN_WITHOUT_DESYNC 1

// Wraps at the end, however the clip was baked.
#define THRONG_PLAY_LOOPING 1

// Reports `THRONG_EVENT_KIND_END` at the end and holds the last frame, however the clip was baked.
#define THRONG_PLAY_ONCE 2

// Starts again even if the clip is playing; the old run fades out beside the new.
#define THRONG_PLAY_RESTART 4

// Starts a further run even if the clip is playing.
#define THRONG_PLAY_OVERLAPPING 8

// Shares one phase with the stage's heaviest clip, so that a walk and a run keep their feet in step.
#define THRONG_PLAY_IN_PHASE 16

// Starts at `start_us` even if that is 0, as a clip in reverse otherwise would not.
#define THRONG_PLAY_EXACT_START 32

// Puts `hit_at_us` on the hits even if that is 0.
#define THRONG_PLAY_EXACT_HIT 64

// Plays once, and then fades out by itself over `end_fade_us`, as a flinch should.
#define THRONG_PLAY_THEN_FADE_OUT 128

// Makes any of these commands act on the overlays of any actor: clips that lie over whatever drives it, and outlast a
// change of driver. They have no base stage, so a `stage` of 0 is `THRONG_STAGE_OVER`. A clip plays on the first model that
// has its rig, and the other commands act on all models.
#define THRONG_PLAY_OVERLAY 256

// The same, for the overlays of the options' `model` alone.
#define THRONG_PLAY_OVERLAY_ON_MODEL 512

// Starts the state from its beginning even if the unit is in it. Otherwise a command can be repeated every turn.
#define THRONG_UNIT_RESTART 1

// Takes `fade_us` as it is, so that 0 cuts.
#define THRONG_UNIT_EXACT_FADE 2

// Stands for the first of an actor's models that has a name.
#define THRONG_ANY_MODEL 4294967295

// Takes the socket on the options' `model`, and not on the first model that has its name.
#define THRONG_SOCKET_ON_MODEL 1

// Takes the joint of the options' `model`, and not of the first model that has it.
#define THRONG_AIM_ON_MODEL 1

// Keeps the yaw within `yaw_limits`, also on its way. Otherwise it takes the shorter way round.
#define THRONG_AIM_LIMIT_YAW 2

// Keeps the pitch within `pitch_limits`.
#define THRONG_AIM_LIMIT_PITCH 4

// How many bytes one of the game's drivers can remember of an actor.
#define THRONG_DRIVER_STATE_BYTES 128

// How many bytes `throng_actor_tell` can carry.
#define THRONG_DRIVER_COMMAND_BYTES 64

// Makes each number of a palette an IEEE half float, in place of a `float`.
#define THRONG_FRAME_HALF_PRECISION 1

// Takes a model that plays a single clip from the finished palettes in the bank, if it has them.
#define THRONG_TIER_FINISHED 1

// The camera sees every actor, for an engine that culls by itself.
#define THRONG_CAMERA_WITHOUT_CULLING 1

// The camera draws each mesh at its `level`, whatever its size on screen.
#define THRONG_CAMERA_AT_LEVEL 2

// The camera is a shadow map's. Actors are posed as for a picture an eighth as high; levels and props are chosen as before.
#define THRONG_CAMERA_FOR_SHADOWS 4

// In place of a palette, for a mesh that has no joints.
#define THRONG_RIGID 4294967295

// Stands for the mesh of a decal or an emitter, which has none.
#define THRONG_NO_MESH 4294967295

// Fades the node's siblings out.
#define THRONG_SET_KNOB 1

// Leaves alone the ancestors whose goal is 0, which are otherwise raised to 1.
#define THRONG_SET_LIMITED 2

// Rewinds the node's clock.
#define THRONG_SET_RESTART 4

// Puts `hit_at_us` on the hits even if that is 0.
#define THRONG_SET_EXACT_HIT 8

// Has the clip stay on its last frame until it is stopped or replaced, as for sitting.
#define THRONG_OBJECT_HOLD 1

// Takes `fade_us` as it is, so that 0 cuts.
#define THRONG_OBJECT_EXACT_FADE 2

// Takes `actor_tags` as they are, even if there are none.
#define THRONG_QUERY_EXACT_ACTOR_TAGS 1

// In `ThrongRestoreOptions.flags`: despawns each actor that needs something with no replacement, instead of refusing the
// snapshot. `throng_crowd_contains` tells which are left.
#define THRONG_RESTORE_DROP_ACTORS 1

// What a call returns. Later versions may add codes, so treat any that is not `THRONG_OK` as a refusal.
//
enum ThrongStatus
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
    // It worked.
    THRONG_OK = 0,
    // A fault that has no code of its own.
    THRONG_OTHER_ERROR = 1,
    // A bug in Throng. An object that it was changing refuses all later calls but its destruction.
    THRONG_PANIC = 2,
    // A pointer is null or misaligned, or the size beside it is impossible.
    THRONG_BAD_POINTER = 3,
    // A number is not finite or is out of range, or arguments do not go together.
    THRONG_BAD_ARGUMENT = 4,
    // The buffer cannot hold the output.
    THRONG_SHORT_BUFFER = 5,
    // Another thread, or the call that is calling back, is using the object.
    THRONG_BUSY = 6,
    // A frame's calls came in the wrong order, or its span changed between them.
    THRONG_OUT_OF_ORDER = 7,
    // A file could not be read.
    THRONG_IO = 8,
    // The bytes are not a bank, or are a truncated or damaged one.
    THRONG_BAD_BANK = 9,
    // The bank needs a newer Throng.
    THRONG_NEWER_BANK = 10,
    // The bank has nothing of that name.
    THRONG_UNKNOWN_NAME = 11,
    // The bank has several things of that name.
    THRONG_AMBIGUOUS_NAME = 12,
    // The handle is 0, is of another kind, or comes from another bank or crowd.
    THRONG_FOREIGN_HANDLE = 13,
    // The actor was despawned, or never spawned.
    THRONG_STALE_ACTOR = 14,
    // The clip or mask was made for another rig.
    THRONG_WRONG_RIG = 15,
    // The call is for another sort of actor, such as a unit's for a plain actor.
    THRONG_WRONG_CONTROLLER = 16,
    // The time lies outside the span, or the actor does not exist at that time.
    THRONG_OUTSIDE_SPAN = 17,
    // This CPU cannot run that back end.
    THRONG_UNAVAILABLE_BACKEND = 18,
    // The actor has no anim tree.
    THRONG_NO_TREE = 19,
    // The node is another tree's.
    THRONG_WRONG_TREE = 20,
    // The node that was given as the top is not above the other.
    THRONG_NOT_AN_ANCESTOR = 21,
    // The node is a plain group, which has no clock.
    THRONG_NO_CLOCK = 22,
    // The flagged group has no leaf with a weight to report.
    THRONG_NO_WEIGHTED_LEAF = 23,
    // The node is a group.
    THRONG_NOT_A_LEAF = 24,
    // Another tree is held by its users.
    THRONG_TREE_IN_USE = 25,
    // The tree was released more often than it was acquired.
    THRONG_NOT_ACQUIRED = 26,
    // A controller's nodes have not been set.
    THRONG_NOT_CONFIGURED = 27,
    // The actor would hold state for more nodes than it can.
    THRONG_TOO_MANY_LIVE_NODES = 28,
    // Another actor has claimed the place.
    THRONG_PLACE_TAKEN = 29,
    // The bytes are not a snapshot, or are a truncated or damaged one.
    THRONG_BAD_SNAPSHOT = 30,
    // The snapshot needs a newer Throng.
    THRONG_NEWER_SNAPSHOT = 31,
    // A restored crowd has actors of one of the game's drivers, which has not been added again.
    THRONG_MISSING_DRIVER = 32,
};
#ifndef __cplusplus
typedef int32_t ThrongStatus;
#endif // __cplusplus

// What happened. Later versions may add kinds.
enum ThrongEventKind
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // None of the others.
    THRONG_EVENT_KIND_OTHER = 0,
    // Ammunition appears in the hand.
    THRONG_EVENT_KIND_LOAD,
    // In an attack, a hit: the blow lands or the missile leaves. Otherwise, an event point was passed.
    THRONG_EVENT_KIND_EVENT,
    // The state's sound plays. The name is the template's sound group, if it has one.
    THRONG_EVENT_KIND_SOUND,
    // A named marker was passed.
    THRONG_EVENT_KIND_NOTE,
    // Something that plays once has ended. The name is the unit's state, or the clip's.
    THRONG_EVENT_KIND_END,
    // A graph has entered the state of that name.
    THRONG_EVENT_KIND_STATE,
};
#ifndef __cplusplus
typedef uint32_t ThrongEventKind;
#endif // __cplusplus

// What the base colour's alpha means.
enum ThrongAlphaMode
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Nothing.
    THRONG_ALPHA_MODE_OPAQUE,
    // The surface is cut away where alpha is below the cutoff.
    THRONG_ALPHA_MODE_MASK,
    // The surface is blended with what lies behind it.
    THRONG_ALPHA_MODE_BLEND,
};
#ifndef __cplusplus
typedef uint32_t ThrongAlphaMode;
#endif // __cplusplus

// What the alpha of a surface's base colour means.
enum ThrongSurfaceAlpha
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Nothing.
    THRONG_SURFACE_ALPHA_OPAQUE,
    // There is a hole where it is below the cutoff.
    THRONG_SURFACE_ALPHA_MASK,
    // How much the surface covers of what is behind it.
    THRONG_SURFACE_ALPHA_BLEND,
    // The surface is opaque, and the team's colour tints the texture where its alpha is low.
    THRONG_SURFACE_ALPHA_TEAM_COLOUR,
    // The surface is opaque, and its own colour tints the texture only where its alpha is low.
    THRONG_SURFACE_ALPHA_OWN_COLOUR,
};
#ifndef __cplusplus
typedef uint32_t ThrongSurfaceAlpha;
#endif // __cplusplus

// What the game should do for a scripted animation.
enum ThrongScriptedMode
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Nothing, as none is playing.
    THRONG_SCRIPTED_MODE_NONE = 0,
    // Put the actor where the clip has it.
    THRONG_SCRIPTED_MODE_NORMAL,
    // The same, and settle its body on the ground.
    THRONG_SCRIPTED_MODE_DEATH_PLANT,
};
#ifndef __cplusplus
typedef uint32_t ThrongScriptedMode;
#endif // __cplusplus

// How a variant begins and ends.
enum ThrongVariantKind
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // It starts on the navmesh, and is warped so that it ends exactly on the object.
    THRONG_VARIANT_KIND_IN = 0,
    // It starts on the object, and ends on the navmesh.
    THRONG_VARIANT_KIND_OUT,
    // It ends where it starts.
    THRONG_VARIANT_KIND_IDENT,
};
#ifndef __cplusplus
typedef uint32_t ThrongVariantKind;
#endif // __cplusplus

// The first check that a variant failed.
enum ThrongVariantFault
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // It passed them all.
    THRONG_VARIANT_FAULT_NONE = 0,
    // It has no clip to play.
    THRONG_VARIANT_FAULT_ANIMATION,
    // Its clip has no align bone, or that does not end on the helper.
    THRONG_VARIANT_FAULT_ALIGNMENT,
    // Its free end is not on the navmesh.
    THRONG_VARIANT_FAULT_OFF_NAVMESH,
    // There is no room for the actor at its free end.
    THRONG_VARIANT_FAULT_BLOCKED,
};
#ifndef __cplusplus
typedef uint32_t ThrongVariantFault;
#endif // __cplusplus

// What verification says of a lead.
enum ThrongVerdict
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // For every fragment and class that it is used with, some variant passes.
    THRONG_VERDICT_VALID = 0,
    // It is not valid, and one of its alternatives is.
    THRONG_VERDICT_SAVED,
    // Neither it nor any of its alternatives is valid.
    THRONG_VERDICT_INVALID,
};
#ifndef __cplusplus
typedef uint32_t ThrongVerdict;
#endif // __cplusplus

// What the game should do with an actor's root motion.
enum ThrongAnimMode
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // As it sees fit.
    THRONG_ANIM_MODE_NONE = 0,
    // Steer it along its path.
    THRONG_ANIM_MODE_NORMAL,
    // Apply the translation and the turn, with gravity.
    THRONG_ANIM_MODE_GRAVITY,
    // The same without gravity.
    THRONG_ANIM_MODE_NO_GRAVITY,
    // Apply the turn alone.
    THRONG_ANIM_MODE_ANGLE_DELTAS,
    // Use physics on the vertical alone.
    THRONG_ANIM_MODE_Z_ONLY_PHYSICS,
    // Use no physics.
    THRONG_ANIM_MODE_NO_PHYSICS,
};
#ifndef __cplusplus
typedef uint32_t ThrongAnimMode;
#endif // __cplusplus

// The instruction set that computes palettes. They agree across back ends to 1e-5 of the rig's size.
enum ThrongBackend
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The fastest that this CPU has.
    THRONG_BACKEND_BEST = 0,
    // Four lanes, on every CPU.
    THRONG_BACKEND_PORTABLE,
    // Eight lanes.
    THRONG_BACKEND_AVX2,
    // Sixteen lanes.
    THRONG_BACKEND_AVX512,
};
#ifndef __cplusplus
typedef uint32_t ThrongBackend;
#endif // __cplusplus

// What a correction does, and which joints it takes.
enum ThrongCorrectionKind
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Two-bone IK. It takes the upper, the middle and the end.
    THRONG_CORRECTION_KIND_REACH = 0,
    // Turns a humanoid's spine, head and eyes. It takes none; for another rig see `throng_correction_create_look_at`.
    THRONG_CORRECTION_KIND_LOOK_AT,
    // Plants feet on the ground. It takes the hips and three joints of each leg, left first; or none for a humanoid.
    THRONG_CORRECTION_KIND_FOOTING,
    // Offers the actor to the game's physics. It takes up to 16 that hang from one of them; or none for a humanoid.
    THRONG_CORRECTION_KIND_RAGDOLL,
    // A humanoid's ragdoll of 15 parts, and not 11. It takes none.
    THRONG_CORRECTION_KIND_RAGDOLL_WITH_HANDS_AND_FEET,
    // Overrides the transform of one joint from its parent.
    THRONG_CORRECTION_KIND_LOCAL,
    // The same, for the rotation alone.
    THRONG_CORRECTION_KIND_LOCAL_ROTATION,
    // Overrides the transform of one joint in its model's space.
    THRONG_CORRECTION_KIND_MODEL,
    // The same, for the rotation alone.
    THRONG_CORRECTION_KIND_MODEL_ROTATION,
};
#ifndef __cplusplus
typedef uint32_t ThrongCorrectionKind;
#endif // __cplusplus

// A number of a correction's. Lengths are in the bank's units.
enum ThrongCorrectionSetting
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Limits a look-at's whole turn to `(1 - clamp) * 180` degrees. It starts at 0.3.
    THRONG_CORRECTION_SETTING_CLAMP = 0,
    // The spine's share of a look-at's turn. It starts at 0.4.
    THRONG_CORRECTION_SETTING_BODY,
    // The head's share of what remains. It starts at 1.
    THRONG_CORRECTION_SETTING_HEAD,
    // The eyes' share of what remains after that. It starts at 1.
    THRONG_CORRECTION_SETTING_EYES,
    // The most by which a footing raises a foot. It starts at 0.5 m.
    THRONG_CORRECTION_SETTING_MAX_STEP_UP,
    // The most by which it lowers one. It starts at 0.5 m.
    THRONG_CORRECTION_SETTING_MAX_STEP_DOWN,
    // 1, as at the start, if the hips sink with the lower foot, and 0 if not.
    THRONG_CORRECTION_SETTING_ADJUST_HIPS,
    // The microseconds in which a foot makes half of a change. It starts at 40,000.
    THRONG_CORRECTION_SETTING_FOOT_SMOOTHING_US,
    // The same for the hips. It starts at 80,000.
    THRONG_CORRECTION_SETTING_HIPS_SMOOTHING_US,
    // The most by which a foot tilts to a slope, in degrees. It starts at 45.
    THRONG_CORRECTION_SETTING_MAX_FOOT_ANGLE,
    // How far above its height at rest a foot has stopped tilting. It starts at 0.1 m.
    THRONG_CORRECTION_SETTING_FOOT_LIFT_HEIGHT,
    // Scales both of a ragdoll's strengths, from 0 for a limp body. It starts at 1.
    THRONG_CORRECTION_SETTING_ACTIVE,
    // How hard joints are to turn towards the animated pose. It starts at 1.
    THRONG_CORRECTION_SETTING_MUSCLE_STRENGTH,
    // How hard parts are to be held to their animated places. It starts at 0.5.
    THRONG_CORRECTION_SETTING_PIN_STRENGTH,
    // 1 if the first part is the only one that is pinned, and 0, as at the start, if all are.
    THRONG_CORRECTION_SETTING_PINS_ONLY_HIPS,
    // Of all the parts. It starts at 70.
    THRONG_CORRECTION_SETTING_TOTAL_MASS,
};
#ifndef __cplusplus
typedef uint32_t ThrongCorrectionSetting;
#endif // __cplusplus

// Why a driver is called. Later versions may add kinds.
enum ThrongCueKind
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // None of the others.
    THRONG_CUE_KIND_OTHER = 0,
    // It has taken over the actor, which plays nothing yet.
    THRONG_CUE_KIND_START,
    // The game has called `throng_actor_tell`.
    THRONG_CUE_KIND_COMMAND,
    // The time that was given to `throng_turn_wake_in` has passed.
    THRONG_CUE_KIND_ALARM,
    // One of its clips has reported an event, which the game hears too.
    THRONG_CUE_KIND_EVENT,
};
#ifndef __cplusplus
typedef uint32_t ThrongCueKind;
#endif // __cplusplus

// Which space `throng_span_joints` gives a joint in.
enum ThrongJointSpace
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // That of the joint's parent.
    THRONG_JOINT_SPACE_LOCAL = 0,
    // That of the model that it is a joint of.
    THRONG_JOINT_SPACE_MODEL,
    // The actor's own, as for a socket. It differs from the model's for a rider or an attached actor.
    THRONG_JOINT_SPACE_ACTOR,
};
#ifndef __cplusplus
typedef uint32_t ThrongJointSpace;
#endif // __cplusplus

// What a handle stands for.
enum ThrongKind
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // A hierarchy of joints. A model file's rig has the file's name.
    THRONG_KIND_RIG = 1,
    // Keys for one rig, named `Fox.glb#Walk`, or `Walk` if no other clip is.
    THRONG_KIND_CLIP,
    // Something to draw, skinned or rigid.
    THRONG_KIND_MESH,
    // An entity template, such as `units/archer`.
    THRONG_KIND_UNIT,
    // An actor XML file, such as `props/arrow.xml`.
    THRONG_KIND_MODEL,
    // An anim tree, named after its file without `.atr`.
    THRONG_KIND_TREE,
    // An animation graph, named after its file without `.animgraph.json`.
    THRONG_KIND_GRAPH,
    // The name of a state, variant, marker, joint, prop point or sound group.
    THRONG_KIND_NAME,
    // A kind of actor that uses smart objects.
    THRONG_KIND_ACTOR_CLASS,
    // The helpers of one kind of smart object, named by their `className`.
    THRONG_KIND_HELPER_SET,
    // From `throng_crowd_add_mask`.
    THRONG_KIND_MASK,
    // A leaf or group of a tree.
    THRONG_KIND_NODE,
    // A parameter of a graph.
    THRONG_KIND_PARAMETER,
    // A state of a graph.
    THRONG_KIND_STATE,
    // A clip node of a graph.
    THRONG_KIND_CLIP_NODE,
    // A lead helper of a smart object.
    THRONG_KIND_LEAD,
    // From `throng_crowd_add_driver`.
    THRONG_KIND_DRIVER,
    // How a part of a mesh looks.
    THRONG_KIND_MATERIAL,
    // An image file that a texture shows.
    THRONG_KIND_IMAGE,
};
#ifndef __cplusplus
typedef uint32_t ThrongKind;
#endif // __cplusplus

// A language of shaders.
enum ThrongLanguage
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // WebGPU's.
    THRONG_LANGUAGE_WGSL = 0,
    // 3.30, ES 3.00 or later; for a scene, 4.30 or ES 3.10. The text goes after the `#version` line.
    THRONG_LANGUAGE_GLSL,
    // Direct3D's.
    THRONG_LANGUAGE_HLSL,
};
#ifndef __cplusplus
typedef uint32_t ThrongLanguage;
#endif // __cplusplus

// Who has set a layer. Each source's layers apply to the pose that those before it have made.
enum ThrongLayerSource
#ifdef __cplusplus
  : uint8_t
#endif // __cplusplus
 {
    // The actor's driver.
    THRONG_LAYER_SOURCE_DRIVER = 0,
    // A driver that has been replaced, and is fading out.
    THRONG_LAYER_SOURCE_LAST_DRIVER,
    // A smart object.
    THRONG_LAYER_SOURCE_OBJECT,
    // The game, through `THRONG_PLAY_OVERLAY`.
    THRONG_LAYER_SOURCE_OVERLAY,
};
#ifndef __cplusplus
typedef uint8_t ThrongLayerSource;
#endif // __cplusplus

// Which way the game should turn an actor.
enum ThrongOrientMode
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // As it sees fit.
    THRONG_ORIENT_MODE_DEFAULT = 0,
    // Not at all.
    THRONG_ORIENT_MODE_CURRENT,
    // To a heading: the turn of its world transform about the up axis, as in root motion, in degrees.
    THRONG_ORIENT_MODE_ANGLE,
    // To its enemy.
    THRONG_ORIENT_MODE_ENEMY,
    // To its enemy, or else the way that it moves.
    THRONG_ORIENT_MODE_ENEMY_OR_MOTION,
    // To its goal.
    THRONG_ORIENT_MODE_GOAL,
    // The way that it moves.
    THRONG_ORIENT_MODE_MOTION,
};
#ifndef __cplusplus
typedef uint32_t ThrongOrientMode;
#endif // __cplusplus

// What a parameter holds.
enum ThrongParameterKind
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // A float.
    THRONG_PARAMETER_KIND_FLOAT = 0,
    // True or false.
    THRONG_PARAMETER_KIND_BOOL,
    // A Bool that turns false when a transition fires on it.
    THRONG_PARAMETER_KIND_TRIGGER,
    // A whole number.
    THRONG_PARAMETER_KIND_INT,
    // One of the bank's names, or none.
    THRONG_PARAMETER_KIND_ID,
    // Three floats.
    THRONG_PARAMETER_KIND_VECTOR,
    // A place in the world, or none.
    THRONG_PARAMETER_KIND_TARGET,
};
#ifndef __cplusplus
typedef uint32_t ThrongParameterKind;
#endif // __cplusplus

// The storage buffers of a scene. Each is bound at its own number: the passes take all, and a vertex shader the first six.
enum ThrongSceneBuffer
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The pose table. Shaders only read it.
    THRONG_SCENE_BUFFER_TABLE = 0,
    // The time, the cameras, the poses that the CPU has made and the changes to other buffers. Shaders only read it.
    THRONG_SCENE_BUFFER_FRAME,
    // The first 128 MiB of the records.
    THRONG_SCENE_BUFFER_RECORDS_A,
    // The second.
    THRONG_SCENE_BUFFER_RECORDS_B,
    // The third.
    THRONG_SCENE_BUFFER_RECORDS_C,
    // Each actor's transforms and user data.
    THRONG_SCENE_BUFFER_ACTORS,
    // The passes write the indirect draws here.
    THRONG_SCENE_BUFFER_DRAWS,
    // The passes write the instances here, one `uint32_t` each. Draw with it as a vertex buffer that steps for each instance.
    THRONG_SCENE_BUFFER_INSTANCES,
};
#ifndef __cplusplus
typedef uint32_t ThrongSceneBuffer;
#endif // __cplusplus

// The shaders of a scene.
enum ThrongSceneShader
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // A compute pass, whose entry point in WGSL and HLSL is `throng_prepare`.
    THRONG_SCENE_SHADER_PREPARE = 0,
    // One whose entry point is `throng_cull`.
    THRONG_SCENE_SHADER_CULL,
    // One whose entry point is `throng_allot`.
    THRONG_SCENE_SHADER_ALLOT,
    // The functions that the game's vertex shader takes in.
    THRONG_SCENE_SHADER_VERTEX,
};
#ifndef __cplusplus
typedef uint32_t ThrongSceneShader;
#endif // __cplusplus

// One of a unit's selections. Each holds one name at a time, and together with the state they pick the variants.
enum ThrongSelection
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // What the unit carries or how it stands, such as `carry_wood`.
    THRONG_SELECTION_VARIANT = 0,
    // Whether it is garrisoned.
    THRONG_SELECTION_GARRISON,
    // How hurt it is.
    THRONG_SELECTION_HEALTH,
    // The first of five that are the game's to use as it likes.
    THRONG_SELECTION_CUSTOM,
};
#ifndef __cplusplus
typedef uint32_t ThrongSelection;
#endif // __cplusplus

// One of the sums that make a plain actor's pose. They apply in rising order of level, after the base.
enum ThrongStage
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The pose that the others change. Its weights are normalised for each joint.
    THRONG_STAGE_BASE = 0,
    // Covers the pose so far, on each joint by as much as its weights sum to.
    THRONG_STAGE_OVER,
    // Adds its additive clips to the pose so far.
    THRONG_STAGE_ADDITIVE,
};
#ifndef __cplusplus
typedef uint32_t ThrongStage;
#endif // __cplusplus

// What a material uses a texture for.
enum ThrongTextureSlot
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The colour in sRGB, and alpha.
    THRONG_TEXTURE_SLOT_BASE_COLOUR,
    // Roughness in green and metalness in blue.
    THRONG_TEXTURE_SLOT_METALLIC_ROUGHNESS,
    // A normal map in tangent space.
    THRONG_TEXTURE_SLOT_NORMAL,
    // Ambient occlusion, in red.
    THRONG_TEXTURE_SLOT_OCCLUSION,
    // The light that the surface gives off, in sRGB.
    THRONG_TEXTURE_SLOT_EMISSIVE,
    // Metalness in an image of its own.
    THRONG_TEXTURE_SLOT_METALLIC,
    // Roughness in an image of its own.
    THRONG_TEXTURE_SLOT_ROUGHNESS,
    // The specular colour of an older kind of material.
    THRONG_TEXTURE_SLOT_SPECULAR,
    // Opacity in an image of its own.
    THRONG_TEXTURE_SLOT_OPACITY,
};
#ifndef __cplusplus
typedef uint32_t ThrongTextureSlot;
#endif // __cplusplus

// How the game should move an actor while it climbs or vaults.
enum ThrongTraverseMode
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // With gravity and collisions.
    THRONG_TRAVERSE_MODE_GRAVITY = 0,
    // With collisions alone.
    THRONG_TRAVERSE_MODE_NO_GRAVITY,
    // With neither.
    THRONG_TRAVERSE_MODE_NO_CLIP,
};
#ifndef __cplusplus
typedef uint32_t ThrongTraverseMode;
#endif // __cplusplus

// What a texture shows beyond its edge.
enum ThrongWrap
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The image again.
    THRONG_WRAP_REPEAT,
    // The pixel at the edge.
    THRONG_WRAP_CLAMP,
    // The image again, mirrored each time.
    THRONG_WRAP_MIRROR,
};
#ifndef __cplusplus
typedef uint32_t ThrongWrap;
#endif // __cplusplus

// Baked rigs, clips, meshes, units, trees and graphs. It never changes.
typedef struct ThrongBank ThrongBank;

// A way to correct the poses of one rig, which any number of actors can be given. It changes palettes and props, and
// never an event, a query or the hash.
typedef struct ThrongCorrection ThrongCorrection;

// Actors that play the clips of one bank. A command is checked at once, and carried out by the next turn.
typedef struct ThrongCrowd ThrongCrowd;

// The settings, working memory and draw records of a frame. Keep one for each crowd and view and use it again, and a
// steady frame allocates nothing.
typedef struct ThrongFrame ThrongFrame;

// The models of a crowd that the GPU poses, in one frame. Keep it and use it again, and a steady frame allocates nothing.
typedef struct ThrongInstances ThrongInstances;

// What an actor wants of an object, with its names resolved. It never changes.
typedef struct ThrongQuery ThrongQuery;

// The actors of one crowd, as the GPU keeps them. It costs the CPU what has changed in a turn, and the near actors in each frame.
typedef struct ThrongScene ThrongScene;

// How every actor looks from the start of the last turn to its end, both included. It is a crowd's own, and then a call
// that reads it reads the crowd, or it is a copy.
typedef struct ThrongSpan ThrongSpan;

// Answers queries and verifies objects, and keeps its last answer. Give each thread its own.
typedef struct ThrongValidator ThrongValidator;

// A variant that an actor keeps while it walks there. It never changes.
typedef struct ThrongVariant ThrongVariant;

// UTF-8 that does not end in a NUL. Text from a bank lasts until its `ThrongBank` is destroyed.
typedef struct {
    // A program may give null if the size is 0. Throng never does.
    const char *data;
    // In bytes.
    size_t size;
} ThrongText;

// A point or a direction.
typedef struct {
    // Along X.
    float x;
    // Along Y.
    float y;
    // Along Z.
    float z;
} ThrongVector;

// A bank as a whole. If it keeps its sources' spaces and they differ or do not say, that part of its space is 0.
typedef struct {
    // For lockstep peers to compare before a game.
    uint64_t content_hash;
    // Its size.
    uint64_t bytes;
    // The length of one unit.
    float metres_per_unit;
    // The direction away from the ground.
    ThrongVector up;
    // 1 if it is right-handed, and -1 if left-handed.
    int32_t handedness;
} ThrongBankInfo;

// Something in a bank, or a crowd's mask or driver. It is never 0, and 0 stands for none. It knows its kind and its bank, so a
// wrong one is refused and never taken for something else.
typedef uint64_t ThrongHandle;

// A rig.
typedef struct {
    // A mesh without geometry whose palette is the joints themselves, in model space.
    ThrongHandle skeleton;
    // The diagonal of the rest pose's box.
    float size;
} ThrongRigInfo;

// An axis-aligned box.
typedef struct {
    // The lowest corner.
    ThrongVector min;
    // The highest corner.
    ThrongVector max;
} ThrongBounds;

// How clips move an actor between two times.
typedef struct {
    // In the actor's own space at the first.
    ThrongVector translation;
    // In radians about the bank's up axis, and not wrapped.
    float turn;
} ThrongRootMotion;

// A clip.
typedef struct {
    // The rig that it was baked for.
    ThrongHandle rig;
    // Its length, which may be 0.
    uint64_t duration_us;
    // Holds the rig's joints and meshes throughout.
    ThrongBounds bounds;
    // How one whole cycle moves an actor.
    ThrongRootMotion root_motion;
    // The level distance that its root motion covers in a second.
    float speed;
    // Whether it loops unless told otherwise.
    bool loops;
    // Whether it holds differences, for an additive stage.
    bool is_additive;
} ThrongClipInfo;

// A marker of a clip.
typedef struct {
    // A note's name, or else the kind's.
    ThrongText name;
    // From 0 at the clip's start to 1 at its end.
    double phase;
    // What passing it reports.
    ThrongEventKind kind;
    // 0, and room for later versions.
    uint32_t reserved[3];
} ThrongMarker;

// A mesh.
typedef struct {
    // The rig that it is skinned to, or 0 if it is rigid.
    ThrongHandle rig;
    // The matrices of its palette.
    size_t joint_count;
    // 0 if the bank was baked without geometry.
    size_t vertex_count;
    // Three for each triangle.
    size_t index_count;
} ThrongMeshInfo;

// An affine transform as a row-major 3x4 matrix, which is also the layout of each matrix in a palette.
typedef struct {
    // Three rows of four numbers, with the translation last in each.
    float rows[12];
} ThrongTransform;

// One matrix of a mesh's palette.
typedef struct {
    // The joint's name.
    ThrongText name;
    // From the mesh's space to the joint's.
    ThrongTransform inverse_bind;
    // The place in the palette of its nearest ancestor that has one, or -1.
    int32_t parent;
    // 0, and room for later versions.
    uint32_t reserved[3];
} ThrongJoint;

// A vertex of a mesh.
typedef struct {
    // In the mesh's space.
    float position[3];
    // Of unit length, or zero if the source has none.
    float normal[3];
    // The first set of texture coordinates.
    float uv[2];
    // Places in the mesh's palette.
    uint16_t joints[4];
    // They sum to 1 in a skinned mesh, and are 0 in a rigid one.
    float weights[4];
    // sRGB and linear alpha.
    uint8_t colour[4];
} ThrongVertex;

// A unit's template.
typedef struct {
    // The distance in a second, or 0.
    float walk_speed;
    // The distance in a second, or 0.
    float run_speed;
} ThrongUnitInfo;

// The game's hits: one at `first_hit_us + k * repeat_us` after the command, for every k from 0 on.
typedef struct {
    // From 1 ms to an hour.
    uint64_t repeat_us;
    // From 0 to an hour.
    uint64_t first_hit_us;
} ThrongAttack;

// One of a template's attacks, or its healing.
typedef struct {
    // The name of its state, such as `attack_ranged`.
    ThrongHandle state;
    // Its repeat and prepare times.
    ThrongAttack attack;
    // 0, and room for later versions.
    uint64_t reserved[2];
} ThrongUnitAttack;

// A model with one variant of each of its groups: a key under which a renderer can keep its material.
typedef struct {
    // The actor file; 0 for a plain actor's mesh, whose material is its source file's.
    ThrongHandle model;
    // Which variants.
    uint64_t choices;
} ThrongAppearance;

// What actor XML says about the looks of one appearance.
typedef struct {
    // The material's file; empty if there is none.
    ThrongText material;
    // The particle system's file; empty unless it is an emitter.
    ThrongText particles;
    // Along X and along Z.
    float decal_size[2];
    // Along X and along Z.
    float decal_offset[2];
    // About +Y, in radians.
    float decal_angle;
    // The object colour: red, green and blue.
    uint8_t colour[3];
    // Whether it has an object colour.
    bool has_colour;
    // Whether it is a texture laid on the ground.
    bool is_decal;
} ThrongAppearanceInfo;

// A texture of an appearance.
typedef struct {
    // Such as `baseTex`.
    ThrongText sampler;
    // As actor XML spells it.
    ThrongText file;
} ThrongTexture;

// A mesh at one level of detail. Every level uses the mesh's palette.
typedef struct {
    // How many vertices its indices choose from.
    size_t vertex_count;
    // Three for each triangle.
    size_t index_count;
    // How far its surface is from the whole mesh's, in the bank's units. It never falls from one level to the next.
    float error;
    // Whether its vertices are those of level 0, so that it needs only an index buffer and morph targets apply to it.
    bool shares_vertices;
    // 0, and room for later versions.
    uint32_t reserved[4];
} ThrongLevel;

// What a vertex has besides the fields of `ThrongVertex`.
typedef struct {
    // As in glTF: a unit vector along u, and then 1 or -1, by which `normal x tangent` is multiplied to give the
    // bitangent. Zeros unless the source has tangents or the material a normal map.
    float tangent[4];
    // The second set of texture coordinates, or zeros.
    float uv1[2];
    // The source's vertex colour alone, for an engine that applies the material's base colour itself.
    uint8_t own_colour[4];
} ThrongVertexExtras;

// Consecutive triangles of a level that have one material.
typedef struct {
    // 0 if the source gives it none.
    ThrongHandle material;
    // Among its level's indices.
    size_t first_index;
    // 0 if the bank was baked without geometry.
    size_t index_count;
    // The node that shows it in the source file.
    ThrongText node;
    // From the positions in the source file to those of the bank's vertices.
    ThrongTransform transform;
    // Which of that node's glTF primitives, FBX material slots or COLLADA lists of polygons it is.
    uint32_t primitive;
    // 0, and room for later versions.
    uint32_t reserved[3];
} ThrongPart;

// A metallic-roughness material, with the meanings that glTF gives. Each factor multiplies its texture, if it has one.
typedef struct {
    // Its name in the source file.
    ThrongText name;
    // Linear, with alpha. A vertex's `colour` already has it, so multiply only its `own_colour` by this.
    float base_colour[4];
    // The light that it gives off: linear, and perhaps above 1.
    float emissive[3];
    // From 0 for a dielectric to 1 for a metal.
    float metallic;
    // From 0 for a mirror to 1 for a matt surface.
    float roughness;
    // Multiplies the x and y of the normal map.
    float normal_scale;
    // How much of the occlusion map applies.
    float occlusion_strength;
    // What alpha means.
    ThrongAlphaMode alpha_mode;
    // The least alpha that a mask draws.
    float alpha_cutoff;
    // Whether its back faces are drawn too.
    bool is_double_sided;
    // Whether it shows its base colour whatever the light.
    bool is_unlit;
} ThrongMaterialInfo;

// A material's use of an image.
typedef struct {
    // What it shows.
    ThrongHandle image;
    // A `ThrongTextureSlot`. Pass over one that you do not know.
    uint32_t slot;
    // 0 for a vertex's `uv`, and 1 for its `uv1`.
    uint32_t uv_set;
    // Two rows of three, which multiply (u, v, 1) to give the place in the image.
    float transform[6];
    // A `ThrongWrap` along u, and one along v.
    uint32_t wrap[2];
    // Whether its pixels are shown as squares and not interpolated.
    bool is_nearest;
    // 0, and room for later versions.
    uint32_t reserved[3];
} ThrongMaterialTexture;

// An image file, as its source had it.
typedef struct {
    // Its path in its input folder, or `FILE#...` if a model file embeds it.
    ThrongText name;
    // Such as `image/png`; empty if it is not known.
    ThrongText media_type;
    // The file, undecoded, which lives as long as the bank. Null if the bank does not carry it.
    const uint8_t *bytes;
    // How many bytes there are.
    size_t byte_count;
} ThrongImageInfo;

// A crowd as a whole.
typedef struct {
    // The present time: the end of the last turn.
    uint64_t now_us;
    // How many actors take commands.
    size_t actor_count;
    // The memory that it holds, the bank apart.
    size_t bytes;
} ThrongCrowdInfo;

// A piece of Throng's work. It takes jobs until none is left, and never waits for another task.
typedef void (*ThrongTask)(void *context);

// Calls `task(context)` `count` times, on any threads or one after the other, and returns when all those calls have.
typedef void (*ThrongRunTasks)(void *user, size_t count, ThrongTask task, void *context);

// An engine's own threads. No result depends on how many there are.
typedef struct {
    // `sizeof(ThrongWorkers)`.
    uint32_t size;
    // How many tasks can run at once.
    uint32_t threads;
    // With none, work stays on the calling thread.
    ThrongRunTasks run;
    // Passed to `run`.
    void *user;
} ThrongWorkers;

// Options of `throng_crowd_spawn`.
typedef struct {
    // `sizeof(ThrongSpawnOptions)`.
    uint32_t size;
    // `THRONG_SPAWN_` flags.
    uint32_t flags;
    // A later time at which the actors appear.
    uint64_t at_us;
    // What each actor draws its variants, clips and desync from. Without them nothing is random.
    const uint64_t *seeds;
    // 0, or as many as there are actors.
    size_t seed_count;
    // Names of variants to take wherever a group has one.
    const ThrongHandle *variants;
    // Up to 256.
    size_t variant_count;
    // What drives them in place of their body's own driver; see `throng_actor_set_driver`.
    ThrongHandle driver;
} ThrongSpawnOptions;

// An actor of a crowd. It is never 0, and once the actor is despawned it is refused.
typedef uint64_t ThrongActor;

// What takes commands: a `ThrongCrowd`, a `ThrongCommandBuffer` or a `ThrongTurn`. They are one type, so that each command
// has one function. A function that asks for one of the three by name refuses the others with `THRONG_BAD_ARGUMENT`.
typedef ThrongCrowd ThrongSink;

// A joint's weight in a mask.
typedef struct {
    // Its name, or a humanoid bone's after an `@`.
    ThrongText joint;
    // From 0 to 1.
    float weight;
} ThrongJointWeight;

// Something that happened to an actor, at an exact time.
typedef struct {
    // When.
    uint64_t time_us;
    // The actor that was spawned, also for an event of its rider or prop.
    ThrongActor actor;
    // The note, sound group, state or clip, as the kind says; or 0.
    ThrongHandle name;
    // The model of the missile that a unit's hit launches, or 0.
    ThrongHandle projectile;
    // The node of a tree that reports, or 0.
    ThrongHandle node;
    // A `ThrongEventKind`.
    uint32_t kind;
    // The flag under which a tree's node reports, or 0.
    uint32_t flag;
    // Which of the actor's models, as `throng_span_models` counts them.
    uint32_t model;
    // 1 if a command put a marker on this very instant, and 0 if time reached it.
    uint32_t is_commanded;
    // 0, and room for later versions.
    uint64_t reserved;
} ThrongEvent;

// Is given each event of a turn. It must return: an exception or a `longjmp` may not leave it.
typedef void (*ThrongEventCallback)(void *user, const ThrongEvent *event);

// Keeps commands for `throng_crowd_apply`. Give it to any function that takes a `ThrongSink`. It knows no crowd, so each
// thread can fill one of its own, even while a turn is being played.
typedef ThrongCrowd ThrongCommandBuffer;

// A command of a buffer that the crowd would not take.
typedef struct {
    // Who it was for.
    ThrongActor actor;
    // Its place in the buffer. A call on several actors adds one command for each.
    size_t index;
    // Why. It lasts until the buffer is applied again or destroyed.
    ThrongText message;
    // What the call would have returned, had it been given the crowd.
    ThrongStatus status;
    // 0, and room for later versions.
    uint32_t reserved[3];
} ThrongRefusal;

// Options of the commands that pick clips. Those from `mask` to `end_fade_us`, and all but the overlay flags, concern the
// commands that start a clip.
typedef struct {
    // `sizeof(ThrongPlainOptions)`.
    uint32_t size;
    // `THRONG_PLAY_` flags.
    uint32_t flags;
    // A later time at which to act, which may be in the middle of a turn.
    uint64_t at_us;
    // The `ThrongStage` to act on.
    uint32_t stage;
    // The stage's level, from 0 to 255.
    uint32_t level;
    // The one clip that a stop, a rate or a seek is for, in place of all of the stage's.
    ThrongHandle only;
    // Multiplies the clip's weight, joint by joint.
    ThrongHandle mask;
    // The time of the clip at which it starts.
    uint64_t start_us;
    // Loops the clip with its event marker on these hits, whatever its rate.
    ThrongAttack attack;
    // The name of a marker to put on the hits, in place of the event marker.
    ThrongHandle hit_on;
    // A time of the clip to put on the hits, for a clip with no markers.
    uint64_t hit_at_us;
    // With `THRONG_PLAY_THEN_FADE_OUT`, how long that fade takes: whole milliseconds, and a minute at most.
    uint64_t end_fade_us;
    // With `THRONG_PLAY_OVERLAY_ON_MODEL`, a place among the present `throng_span_models`.
    uint32_t model;
    // Must be 0.
    uint32_t reserved;
} ThrongPlainOptions;

// Options of the commands for units.
typedef struct {
    // `sizeof(ThrongUnitOptions)`.
    uint32_t size;
    // `THRONG_UNIT_` flags.
    uint32_t flags;
    // A later time at which to act, which may be in the middle of a turn.
    uint64_t at_us;
    // How long to fade, in place of 150 ms.
    uint64_t fade_us;
} ThrongUnitOptions;

// A span as a whole.
typedef struct {
    // The first instant that can be drawn.
    uint64_t start_us;
    // The last.
    uint64_t end_us;
    // The memory that it holds, the bank apart.
    size_t bytes;
} ThrongSpanInfo;

// One of an actor's models at one time.
typedef struct {
    // Its actor file; 0 for a plain actor's mesh.
    ThrongHandle model;
    // 0 for a decal or an emitter.
    ThrongHandle mesh;
    // The name of the prop point of its parent that it sits on, or 0.
    ThrongHandle point;
    // Its parent's place among the actor's models, or -1.
    int32_t parent;
    // Whether it is its parent's ammunition.
    bool is_ammunition;
    // Whether it is drawn at that time.
    bool is_shown;
    // 0, and room for later versions.
    uint8_t reserved[10];
} ThrongModel;

// One of an actor's layers at one time.
typedef struct {
    // The clip whose clock it runs.
    ThrongHandle clip;
    // From 0 at the clip's start to 1 at its end.
    double phase;
    // Negative in reverse.
    double cycles_per_second;
    // Before any normalising or mask.
    float weight;
    // The model that it drives.
    uint32_t model;
    // Whether it is on the base stage of its source.
    bool is_base;
    // A `ThrongLayerSource`.
    uint8_t source;
    // 0, and room for later versions.
    uint8_t reserved[14];
} ThrongLayer;

// Which socket to find.
typedef struct {
    // Whose.
    ThrongActor actor;
    // When.
    uint64_t time_us;
    // A prop point or a joint, or 0 for the model's own origin.
    ThrongHandle name;
    // A place among the actor's models, or `THRONG_ANY_MODEL`.
    uint32_t model;
    // Must be 0; room for later versions.
    uint32_t reserved;
} ThrongSocket;

// Where an actor is in the world, if its animation decides that.
typedef struct {
    // The identity unless it is placed.
    ThrongTransform world;
    // Whether it plays a scripted animation or is lined up with a smart object.
    bool is_placed;
    // 0, and room for later versions.
    uint8_t reserved[15];
} ThrongPlacement;

// Options of the commands that put a prop or an actor on a socket.
typedef struct {
    // `sizeof(ThrongSocketOptions)`.
    uint32_t size;
    // `THRONG_SOCKET_` flags.
    uint32_t flags;
    // A later time at which to act, which may be in the middle of a turn.
    uint64_t at_us;
    // Moves, turns or scales what sits there, in the socket's space. All zeros stand for the identity.
    ThrongTransform offset;
    // With `THRONG_SOCKET_ON_MODEL`, a place among the present `throng_span_models`.
    uint32_t model;
    // Must be 0.
    uint32_t reserved;
} ThrongSocketOptions;

// How far a joint or a prop is turned from where it is animated, in degrees and in the actor's own space.
typedef struct {
    // To the left.
    float yaw;
    // Upwards.
    float pitch;
} ThrongAngles;

// Options of `throng_actor_aim` and `throng_actor_aim_towards`.
typedef struct {
    // `sizeof(ThrongActorAimOptions)`.
    uint32_t size;
    // `THRONG_AIM_` flags.
    uint32_t flags;
    // A later time at which to act, which may be in the middle of a turn.
    uint64_t at_us;
    // With `THRONG_AIM_ON_MODEL`, a place among the present `throng_span_models`.
    uint32_t model;
    // Degrees in a second of the actor's own time, from 0.2 up. With 0 it turns at once.
    float speed;
    // The least and the most, from -360 to 360.
    float yaw_limits[2];
    // The least and the most, from -360 to 360.
    float pitch_limits[2];
    // Which way it points before it is aimed, in degrees to the left of the forward axis: 180 for a rear turret.
    float resting_yaw;
    // Must be 0.
    uint32_t reserved;
} ThrongActorAimOptions;

// A morph target of a mesh.
typedef struct {
    // Its name, which is also its curve's.
    ThrongText name;
    // How many vertices it changes; 0 if the bank was baked without geometry.
    size_t delta_count;
    // The weight that the source shows, and that the mesh's vertices have.
    float default_weight;
    // 0, and room for later versions.
    uint32_t reserved[3];
} ThrongMorphTarget;

// What one unit of a morph target's weight adds to one vertex.
typedef struct {
    // A place in the list of `throng_mesh_vertices`.
    uint32_t vertex;
    // In the mesh's space, before skinning.
    float position[3];
    // Zero if the source has none.
    float normal[3];
} ThrongMorphDelta;

// One actor at one instant, as a driver's callback gets it. It lasts until the callback returns.
//
// As a `ThrongSink` it takes the `throng_plain_` commands for that actor's own clips, which act at once.
typedef ThrongCrowd ThrongTurn;

// What a driver is to react to. Later versions may add fields at the end.
typedef struct {
    // The actor in hand.
    ThrongActor actor;
    // The actor's own time, which stands still while it is frozen.
    uint64_t own_time_us;
    // For a command, the bytes that the game gave, aligned to 8 and followed by zeros up to
    // `THRONG_DRIVER_COMMAND_BYTES`; or null.
    const void *command;
    // For an event, which; or null.
    const ThrongEvent *event;
    // A `ThrongCueKind`.
    uint32_t kind;
} ThrongCue;

// A driver's code. It must return: an exception or a `longjmp` may not leave it.
//
// `state` is the actor's `THRONG_DRIVER_STATE_BYTES`, aligned to 8, which start as zeros. The crowd copies, hashes and
// saves every one of them, so they must hold no pointer and no undefined padding. For lockstep to hold, the callback must
// depend on nothing but the cue, the state and constants.
typedef void (*ThrongDriverCallback)(void *user, ThrongTurn *turn, const ThrongCue *cue, void *state);

// Options of `throng_frame_create`.
typedef struct {
    // `sizeof(ThrongFrameOptions)`.
    uint32_t size;
    // `THRONG_FRAME_` flags.
    uint32_t flags;
    // A `ThrongBackend`.
    uint32_t backend;
} ThrongFrameOptions;

// A level of detail. All zero, it is full detail. Tiers never change an event, a query or the hash.
typedef struct {
    // `THRONG_TIER_` flags.
    uint32_t flags;
    // Leaves at rest the joints that reach less than this fraction of the rig's size: fingers at 0.1.
    float smallest_joint;
    // Poses each actor in one of so many frames, up to 16. Every frame must then get the same buffer, unchanged.
    uint32_t every;
    // What an actor costs here as a fraction of full detail, in place of the estimate.
    float cost;
    // Takes poses from a table that all actors share, with at least so many for each second of play, up to 65,535. As for
    // `every`, each frame must then get the same buffer.
    uint32_t poses_a_second;
    // Has `throng_frame_draw` put actors in it that are smaller than this in every camera, by the diagonal of their box.
    float below_pixels;
    // Must be 0; room for later versions.
    uint32_t reserved[2];
} ThrongTier;

// An actor to draw, and where the game has it.
typedef struct {
    // From the actor's own space to the game's.
    ThrongTransform world;
    // Which.
    ThrongActor actor;
    // For `throng_frame_choose_tiers`: how much it matters, such as its area on the screen.
    float significance;
    // One of the frame's tiers, counted from 0.
    uint32_t tier;
} ThrongVisible;

// The sizes of a frame.
typedef struct {
    // How large the buffer must be.
    size_t palette_bytes;
    // How many draw records there will be.
    size_t draw_count;
} ThrongPlan;

// One model to draw. A vertex goes to `world * sum(weight * palette[joint]) * vertex`, or for a rigid mesh to
// `world * vertex`.
typedef struct {
    // From the model's space to the game's.
    ThrongTransform world;
    // The actor that was spawned, also for its rider or prop.
    ThrongActor actor;
    // 0 for a decal or an emitter.
    ThrongHandle mesh;
    // Which material and textures it has.
    ThrongAppearance appearance;
    // Where its palette starts in the buffer, in bytes. It is a multiple of 64.
    size_t palette_offset;
    // How many matrices its palette has; 0 for a rigid mesh.
    uint32_t joint_count;
    // Which of the actor's models, as `throng_span_models` counts them.
    uint32_t model;
    // The least and the most by which to raise this prop to follow the ground; or both 0.
    float height_limits[2];
    // 0, and room for later versions.
    uint64_t reserved;
} ThrongDraw;

// A stretch of a buffer, in bytes.
typedef struct {
    // Where it starts.
    size_t offset;
    // How long it is.
    size_t size;
} ThrongRange;

// One view of a crowd, such as the player's or a shadow map's.
typedef struct {
    // The projection times the view, column by column: it takes the game's space to clip space. It may be perspective or
    // orthographic, and its depth may run from 0 or from -1, or be reversed.
    float to_clip[16];
    // The picture's, in pixels.
    float height;
    // Each mesh is drawn at the coarsest level whose error covers at most so many pixels. 0 stands for 1.
    float pixels_of_error;
    // `THRONG_CAMERA_` flags.
    uint32_t flags;
    // With `THRONG_CAMERA_AT_LEVEL`; 0 is the whole mesh.
    uint32_t level;
    // It also sees what is up to this far outside its view, in the game's units, such as actors whose shadows fall into it.
    float margin;
    // Must be 0; room for later versions.
    uint32_t reserved[3];
} ThrongCamera;

// Options of `throng_frame_draw`.
typedef struct {
    // `sizeof(ThrongDrawOptions)`.
    uint32_t size;
    // Must be 0.
    uint32_t flags;
    // Null, or two words of the game's own for each actor of the list, such as a team colour.
    const uint32_t *user_data;
    // If not 0, tiers are chosen as by `throng_frame_choose_tiers`, with each significance times the area on screen.
    double budget;
} ThrongDrawOptions;

// One model as a shader takes it: 128 bytes.
typedef struct {
    // From the model's space to the game's.
    ThrongTransform world;
    // What `world` was in the last frame. For a model that was not drawn then, it is the same.
    ThrongTransform previous_world;
    // Where its palette starts, counted in rows of four numbers; or `THRONG_RIGID`.
    uint32_t palette;
    // The same for its pose in the last frame.
    uint32_t previous_palette;
    // Its actor's, from the options.
    uint32_t user_data[2];
    // Its actor's place in the game's list.
    uint32_t place;
    // Its own place among those of `throng_frame_draws`.
    uint32_t draw;
    // The actor that was spawned, also for its rider or prop.
    ThrongActor actor;
} ThrongDrawInstance;

// What to upload. The pointers are into the frame, and last until it is changed.
typedef struct {
    // The palettes of this frame and of the last. Keep a copy on the GPU, and upload what `throng_frame_written` lists. They
    // only grow.
    const void *palettes;
    // Their size.
    size_t palette_bytes;
    // Those of all batches. Upload all of them in each frame.
    const ThrongDrawInstance *instances;
    // How many those are.
    size_t instance_count;
    // How many draw records there are. Decals and emitters are among those, and in no batch.
    size_t draw_count;
    // How many actors some camera sees.
    size_t shown_count;
    // How many `throng_frame_skipped` lists.
    size_t skipped_count;
} ThrongDrawList;

// One instanced draw call: a part of one level of a mesh, with one material and appearance.
typedef struct {
    // Which mesh.
    ThrongHandle mesh;
    // The part's; 0 if the source gives it none.
    ThrongHandle material;
    // As in `ThrongDraw`.
    ThrongAppearance appearance;
    // Among the level's indices.
    size_t first_index;
    // How many the part has.
    size_t index_count;
    // Among the list's instances. The parts of a level have the same.
    size_t first_instance;
    // How many to draw.
    size_t instance_count;
    // Which of the mesh's levels.
    uint32_t level;
    // Which of that level's parts.
    uint32_t part;
} ThrongBatch;

// How a batch is painted: its material, with what actor XML lays over it.
typedef struct {
    // Its factors and textures; 0 if the source gives it none.
    ThrongHandle material;
    // The image that replaces the material's base colour texture; 0 if there is none.
    ThrongHandle skin;
    // What alpha means.
    ThrongSurfaceAlpha alpha;
    // The alpha below which a masked surface has a hole.
    float cutoff;
    // Actor XML's object colour in sRGB, which multiplies the base colour; or white.
    uint8_t colour[3];
    // Whether its triangles are also seen from behind.
    bool is_double_sided;
} ThrongSurface;

// A `vec2<u32>` of a storage buffer, or a texel of an `RG32Uint` texture.
typedef struct {
    // For the shader functions.
    uint32_t words[2];
} ThrongTexel;

// One model to draw, laid out as the shader functions read it.
typedef struct {
    // For the shader functions.
    uint32_t pose[4];
    // Its actor's place in the list that was prepared.
    uint32_t actor;
    // Its mesh's `THRONG_HANDLE_INDEX`, or `THRONG_NO_MESH`.
    uint32_t mesh;
    // For the shader functions.
    uint32_t seat[2];
} ThrongInstance;

// The looks of an instance that is a unit's.
typedef struct {
    // Which material and textures it has.
    ThrongAppearance appearance;
    // Its place among the instances.
    size_t instance;
} ThrongInstanceAppearance;

// One joint's transform from its parent: it is scaled, then rotated, then moved.
typedef struct {
    // A quaternion as x, y, z, w. It comes with a length of 1, and need not be left so.
    float rotation[4];
    // In the bank's units.
    float translation[3];
    // Along each of the joint's own axes.
    float scale[3];
} ThrongJointTransform;

// One model's pose, blended, aimed and corrected, as a hook gets it. Later versions may add fields at the end.
typedef struct {
    // Whose it is.
    ThrongActor actor;
    // The model's rig.
    ThrongHandle rig;
    // All the rig's joints, for the hook to change. `throng_rig_find_joint` gives each one's place.
    ThrongJointTransform *joints;
    // How many there are.
    size_t joint_count;
    // Which of the actor's models, as `throng_span_models` counts them. Those that share its pose follow it.
    uint32_t model;
} ThrongPose;

// The game's own code on a local pose. It must return: an exception or a `longjmp` may not leave it.
typedef void (*ThrongPoseHook)(void *user, const ThrongPose *pose);

// How much detail a scene has, and what it may spend on that. Start from `throng_scene_settings`.
typedef struct {
    // `sizeof(ThrongSceneSettings)`.
    uint32_t size;
    // How far from the source the pose table may have a point near a joint, in millimetres on a rig of 2 m. At first 20.
    float error_mm;
    // The bytes that the pose table may take: at first 96 MiB, and at most 112.
    size_t table_budget;
    // The most actors that the CPU poses in a frame. At first 2,000.
    size_t posed_actors;
    // A prop that is fewer pixels across than this is not drawn. At first 1.
    float smallest_prop_pixels;
    // Must be 0; room for later versions.
    uint32_t reserved;
} ThrongSceneSettings;

// Bytes to write to one of a scene's buffers.
typedef struct {
    // They are the scene's, and last until it is changed.
    const void *bytes;
    // How many they are.
    size_t size;
    // Where in the buffer they go.
    uint64_t offset;
    // A `ThrongSceneBuffer`.
    uint32_t buffer;
} ThrongUpload;

// A compute pass to dispatch.
typedef struct {
    // A `ThrongSceneShader`.
    uint32_t shader;
    // Along X.
    uint32_t workgroups;
} ThrongDispatch;

// One indexed indirect draw.
typedef struct {
    // What it draws. Only the GPU knows its instances, so here it has none.
    ThrongBatch batch;
    // Where its five words are in the buffer of draws, in bytes.
    uint64_t offset;
} ThrongIndirectBatch;

// Where a node is to go.
typedef struct {
    // Which.
    ThrongHandle node;
    // The time that a change of 1 in weight takes.
    uint64_t blend_us;
    // The goal, from 0 to a million. Only the ratios between siblings count.
    float weight;
    // From 0, which pauses, to 1,000. The rates of a node and its ancestors multiply.
    float rate;
} ThrongAim;

// Options of the set family.
typedef struct {
    // `sizeof(ThrongSetOptions)`.
    uint32_t size;
    // `THRONG_SET_` flags.
    uint32_t flags;
    // Makes it a knob, and one on each ancestor below this node as well.
    ThrongHandle top;
    // Loops a leaf with its event marker on these hits, whatever the rates.
    ThrongAttack attack;
    // The name of a note to put on the hits, in place of the event marker.
    ThrongHandle hit_on;
    // A time of the clip to put on the hits, for a clip with no markers.
    uint64_t hit_at_us;
    // What the node reports its markers and its end under. With 0 it is silent.
    uint32_t flag;
    // Must be 0.
    uint32_t reserved;
} ThrongSetOptions;

// A leaf to play at a fixed place. It grows as options do.
typedef struct {
    // `sizeof(ThrongScripted)`.
    uint32_t size;
    // Must be 0.
    uint32_t reserved;
    // What to play.
    ThrongHandle leaf;
    // It takes the place of all below this node.
    ThrongHandle top;
    // Where the origin of the clip's own scene is. Only its position and heading count.
    ThrongTransform anchor;
    // Where the actor is now.
    ThrongTransform actual;
    // What it reports under; not 0.
    uint32_t flag;
    // A `ThrongScriptedMode` for the game to read, where 0 is normal too.
    uint32_t mode;
} ThrongScripted;

// One of a tree's nodes.
typedef struct {
    // Its handle, which is valid in every bank whose tree has the same name and nodes.
    ThrongHandle node;
    // 0 for the root.
    ThrongHandle parent;
    // 0 for a group, and for a leaf that found no clip.
    ThrongHandle clip;
    // That of a leaf's clip, whatever the rates.
    uint64_t duration_us;
    // Whether it plays a clip, as opposed to being a group.
    bool is_leaf;
    // Whether it has a phase and can be flagged: it is a leaf, or is or lies in a sync group.
    bool has_clock;
} ThrongNodeInfo;

// One actor's tree at the present time, with all calls so far.
typedef struct {
    // The tree that it uses.
    ThrongHandle tree;
    // How many have acquired the tree and not released it.
    uint32_t users;
    // A `ThrongAnimMode`.
    uint32_t anim_mode;
    // A `ThrongTraverseMode`.
    uint32_t traverse_mode;
    // A `ThrongOrientMode`.
    uint32_t orient_mode;
    // The heading of `THRONG_ORIENT_MODE_ANGLE`.
    float orient_angle;
    // Whether a scripted animation is playing, and how.
    ThrongScriptedMode scripted_mode;
    // How far look-at has turned, in degrees.
    float look_angle;
    // From 0 to 1: how far the game should tilt the body to the ground.
    float prone_fraction;
    // It is, from `throng_tree_enter_prone` until the fraction is back at 0.
    bool is_prone;
} ThrongTreeState;

// One node of one actor.
typedef struct {
    // Which it is.
    ThrongHandle node;
    // Before any normalising.
    float weight;
    // The weight that it is on its way to.
    float goal;
    // Its own, without its ancestors'.
    float rate;
    // The flag under which it reports, or 0.
    uint32_t flag;
    // Whether weights lead from the root through it to a leaf.
    bool is_visible;
} ThrongLiveNode;

// A parameter of a graph.
typedef struct {
    // Its handle.
    ThrongHandle parameter;
    // Its name.
    ThrongText name;
    // A `ThrongParameterKind`.
    uint32_t kind;
} ThrongParameterInfo;

// A state of a graph.
typedef struct {
    // Its handle.
    ThrongHandle state;
    // Its machine's name.
    ThrongText machine;
    // Its own, which no other state of the machine has.
    ThrongText name;
} ThrongStateInfo;

// The graph that drives an actor.
typedef struct {
    // Which.
    ThrongHandle graph;
    // What `throng_graph_set_speeds` last set.
    float speed;
} ThrongGraphState;

// What an actor's parameter holds. The fields that its kind does not use are 0.
typedef struct {
    // An Id's name.
    ThrongHandle id;
    // A Vector, or a Target's place.
    ThrongVector vector;
    // A Float.
    float float_value;
    // An Int.
    int32_t int_value;
    // Whether a Bool is true, a trigger is waiting or a Target has a place.
    bool is_set;
} ThrongParameterValue;

// A state that is current or fading out.
typedef struct {
    // Which.
    ThrongHandle state;
    // How long it has played, by its machine's time.
    uint64_t elapsed_us;
    // For a current state, from 0 at its start to 1 at its end; or -1.
    double phase;
    // Its share of its machine's pose.
    float weight;
    // How far it has faded in, from 0 to 1, before easing.
    float fade_progress;
    // Whether it is its machine's current state.
    bool is_current;
} ThrongLiveState;

// Which of a state's gates are open.
typedef struct {
    // Whether a transition may lead into it.
    bool enter;
    // Whether a transition may lead out of it.
    bool exit;
} ThrongGates;

// Where the game is asked for the ground.
typedef struct {
    // Whose foot it is.
    ThrongActor actor;
    // In the game's space: under the animated foot, where flat ground would be.
    ThrongVector position;
} ThrongProbe;

// The ground under one foot, in the game's space.
typedef struct {
    // Along the bank's up axis.
    float height;
    // Out of the ground, of any length; or zero if there is none within reach.
    ThrongVector normal;
} ThrongGround;

// What an actor's ragdoll asks of the game's physics at one time.
typedef struct {
    // When the ragdoll began. A new time calls for new bodies.
    uint64_t since_us;
    // How hard to turn each part towards its animated rotation from its parent.
    float muscle_strength;
    // Of all the parts.
    float total_mass;
    // How much shows of the pose that comes back, from 0 to 1.
    float blend;
} ThrongHandover;

// One body of a ragdoll, as it is animated. All is in the game's space.
typedef struct {
    // The name of the joint that it moves, which is also where it hangs from its parent.
    ThrongHandle joint;
    // The joint's rotation and translation, without any scale.
    ThrongTransform transform;
    // Of the joint, in a second. The actor's own motion is not in it.
    ThrongVector velocity;
    // In radians a second.
    ThrongVector angular_velocity;
    // How hard to hold it to `transform`.
    float pin_strength;
    // The place of the earlier part that it hangs from, or -1.
    int32_t parent;
} ThrongRagdollPart;

// A position and a rotation in the bank's space, with no scale.
typedef struct {
    // Where.
    double position[3];
    // A quaternion, as x, y, z, w.
    double rotation[4];
} ThrongLocation;

// Something in the game's world that actors can use.
typedef struct {
    // The game's own, which claims and the world know it by.
    uint64_t id;
    // With 0, its pivot acts as a nameless lead helper.
    ThrongHandle helper_set;
    // Where it is.
    ThrongLocation location;
} ThrongObject;

// What an actor asks of an object, for `throng_object_choose`. It grows as options do.
typedef struct {
    // `sizeof(ThrongObjectRequest)`.
    uint32_t size;
    // Must be 0.
    uint32_t reserved;
    // Who asks.
    ThrongActor actor;
    // Picks among an entry's options, with the actor and how often it has chosen.
    uint64_t seed;
    // Where the actor is.
    ThrongLocation from;
    // What it wants to use.
    ThrongObject object;
} ThrongObjectRequest;

// Where an actor has to stand, at the free end of a variant. Lengths are in the bank's units. It may gain fields at
// its end.
typedef struct {
    // The game's id of the object that is being used.
    uint64_t object;
    // The actor's feet.
    double position[3];
    // The actor's turn about the up axis, in radians.
    double turn;
    // How far from the navmesh it may be, in plan view.
    double level_tolerance;
    // How far above or below the navmesh it may be.
    double height_tolerance;
    // Half the width and depth of the actor's box, which is upright and turns with it.
    double radius;
    // How far above the feet the box starts.
    double bottom;
    // How far above the feet the box ends.
    double top;
} ThrongSpot;

// Answers a question about a spot, on the thread that asked. It must return: no exception or `longjmp` may leave it.
typedef bool (*ThrongSpotCallback)(void *user, const ThrongSpot *spot);

// The game's level, as options: with none an actor can stand anywhere. Every lockstep peer must get the same answers.
typedef struct {
    // `sizeof(ThrongWorld)`.
    uint32_t size;
    // Must be 0.
    uint32_t flags;
    // Is handed to the callbacks.
    void *user;
    // Whether some polygon's point that is nearest in plan view lies within both tolerances.
    ThrongSpotCallback is_on_navmesh;
    // Whether the actor's box overlaps a collider, other than the object's own.
    ThrongSpotCallback is_blocked;
} ThrongWorld;

// What one actor at a time can claim.
typedef struct {
    // The game's id of the object.
    uint64_t object;
    // One of its lead helpers, or 0 for its pivot.
    ThrongHandle lead;
} ThrongPlace;

// One way to play a fragment on one lead of one object.
typedef struct {
    // What an actor claims in order to play it.
    ThrongPlace place;
    // Its fragment's name, which is also that of the event at its end.
    ThrongHandle fragment;
    // The name that the database gives its clip, or 0.
    ThrongHandle clip_name;
    // Where the actor is on the first frame.
    ThrongLocation start;
    // Where the actor is on the last.
    ThrongLocation end;
    // How it begins and ends.
    ThrongVariantKind kind;
    // Whether it passed.
    ThrongVariantFault fault;
} ThrongVariantInfo;

// Options of playing and stopping a variant.
typedef struct {
    // `sizeof(ThrongObjectOptions)`.
    uint32_t size;
    // `THRONG_OBJECT_` flags.
    uint32_t flags;
    // How long to fade, in place of the database's time.
    uint64_t fade_us;
    // A later time at which the clip starts or stops, which may be in the middle of a turn. A claim counts at once.
    uint64_t at_us;
} ThrongObjectOptions;

// Options of `throng_query_create`. A `!` in front of a tag forbids it.
typedef struct {
    // `sizeof(ThrongQueryOptions)`.
    uint32_t size;
    // `THRONG_QUERY_` flags.
    uint32_t flags;
    // One lead of the object's set, in place of all.
    ThrongHandle lead;
    // The name of a category, whose helpers are then reached too.
    ThrongHandle category;
    // One fragment, such as `SitDown`, in place of any. A pivot needs this.
    ThrongText fragment;
    // Tags to add to every combination.
    const ThrongText *tags;
    // How many.
    size_t tag_count;
    // The global tags of the actor's present state, in place of its class's standing ones.
    const ThrongText *actor_tags;
    // How many.
    size_t actor_tag_count;
} ThrongQueryOptions;

// One lead helper of an answer.
typedef struct {
    // Which.
    ThrongHandle lead;
    // Where it is in the world.
    ThrongLocation location;
    // Whether it can be used.
    ThrongVerdict verdict;
} ThrongLeadReport;

// What to take in place of something that a patch has taken away.
typedef struct {
    // The full name of a unit, clip, state, node or the like. It is replaced only where the bank lacks it.
    ThrongText missing;
    // Its replacement's.
    ThrongText replacement;
} ThrongReplacement;

// What to do about names that a snapshot has and its new bank lacks.
typedef struct {
    // `sizeof(ThrongRestoreOptions)`.
    uint32_t size;
    // `THRONG_RESTORE_DROP_ACTORS`, or 0.
    uint32_t flags;
    // May be null if there are none.
    const ThrongReplacement *replacements;
    // How many there are.
    size_t replacement_count;
} ThrongRestoreOptions;

// As a driver's handle: the clips that the game picks with the `throng_plain_` commands.
#define THRONG_DRIVER_CLIPS 1

// As a driver's handle: the animations of a unit's states, which only a unit's body has.
#define THRONG_DRIVER_STATES 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last refused call was refused, in UTF-8 that ends in a NUL. It is never null, and lasts until the
// thread's next refusal.
//
// Threads: any.
const char *throng_last_error(void);

// The library's version, such as `0.1.0`, ending in a NUL.
//
// Threads: any.
const char *throng_version(void);

// The library's `THRONG_VERSION_NUMBER`. One that is at least the header's has all that the header declares.
//
// Threads: any.
uint32_t throng_version_number(void);

// Reads a bank into memory and checks its offsets, counts and indices, so an untrusted file is safe. The file is then
// free to change.
//
// Threads: any.
ThrongStatus throng_bank_open(ThrongText path, ThrongBank **bank);

// As `throng_bank_open`, but maps the file and plays it in place, which suits a shipped game's read-only data. Nothing
// may write into the file or truncate it while anything uses the bank. Renaming another file over it is safe.
//
// Threads: any.
ThrongStatus throng_bank_map(ThrongText path, ThrongBank **bank);

// Another name for `throng_bank_open`.
//
// Threads: any.
ThrongStatus throng_bank_read(ThrongText path, ThrongBank **bank);

// As `throng_bank_open`, but copies `size` bytes from memory, such as a pak file.
//
// Threads: any.
ThrongStatus throng_bank_from_bytes(const uint8_t *bytes, size_t size, ThrongBank **bank);

// Makes a bank with all that `first` has and all that `second` adds, such as a faction or a mod that was baked by itself.
// The handles of `first` mean the same in it; look the things of `second` up in it afresh. The same two banks give the
// same bytes on every machine.
//
// Threads: any.
ThrongStatus throng_bank_join(const ThrongBank *first,
                              const ThrongBank *second,
                              ThrongBank **joined);

// Lets go of a bank. Crowds, spans and frames that use it keep it for as long as they need it.
//
// Threads: any, once no other call is using this pointer.
ThrongStatus throng_bank_destroy(ThrongBank *bank);

// Reads the whole bank, keys included, and compares its checksum.
//
// Threads: any.
ThrongStatus throng_bank_verify(const ThrongBank *bank);

// Gives the bank's hash, size and space.
//
// Threads: any.
ThrongStatus throng_bank_info(const ThrongBank *bank, ThrongBankInfo *info, size_t size);

// Finds something of a `ThrongKind` from `THRONG_KIND_RIG` to `THRONG_KIND_HELPER_SET`. If there is none, the
// message has the nearest name.
//
// Threads: any.
ThrongStatus throng_bank_find(const ThrongBank *bank, uint32_t kind, ThrongText name, ThrongHandle *handle);

// Lists up to `capacity` of the bank's rigs, clips, meshes, materials, images, units, trees or graphs, as the
// `ThrongKind` says.
//
// Threads: any.
ThrongStatus throng_bank_list(const ThrongBank *bank,
                              uint32_t kind,
                              ThrongHandle *handles,
                              size_t capacity,
                              size_t *count);

// Gives the full name of something from `THRONG_KIND_RIG` to `THRONG_KIND_NAME`, or of a tree's node.
//
// Threads: any.
ThrongStatus throng_bank_text(const ThrongBank *bank, ThrongHandle handle, ThrongText *text);

// Describes a rig.
//
// Threads: any.
ThrongStatus throng_rig_info(const ThrongBank *bank, ThrongHandle rig, ThrongRigInfo *info, size_t size);

// Lists up to `capacity` of the meshes that an actor spawned from the rig draws.
//
// Threads: any.
ThrongStatus throng_rig_meshes(const ThrongBank *bank,
                               ThrongHandle rig,
                               ThrongHandle *meshes,
                               size_t capacity,
                               size_t *count);

// Describes a clip.
//
// Threads: any.
ThrongStatus throng_clip_info(const ThrongBank *bank, ThrongHandle clip, ThrongClipInfo *info, size_t size);

// Lists up to `capacity` of a clip's own markers, in order.
//
// Threads: any.
ThrongStatus throng_clip_markers(const ThrongBank *bank,
                                 ThrongHandle clip,
                                 ThrongMarker *markers,
                                 size_t capacity,
                                 size_t *count);

// Describes a mesh.
//
// Threads: any.
ThrongStatus throng_mesh_info(const ThrongBank *bank, ThrongHandle mesh, ThrongMeshInfo *info, size_t size);

// Lists up to `capacity` of the matrices of a mesh's palette, in order.
//
// Threads: any.
ThrongStatus throng_mesh_joints(const ThrongBank *bank,
                                ThrongHandle mesh,
                                ThrongJoint *joints,
                                size_t capacity,
                                size_t *count);

// Lists up to `capacity` of the names of a mesh's prop points.
//
// Threads: any.
ThrongStatus throng_mesh_points(const ThrongBank *bank,
                                ThrongHandle mesh,
                                ThrongText *names,
                                size_t capacity,
                                size_t *count);

// Lists up to `capacity` of a mesh's vertices. Opening a bank does not check them, so from an untrusted one their
// joints may lie outside the palette.
//
// Threads: any.
ThrongStatus throng_mesh_vertices(const ThrongBank *bank,
                                  ThrongHandle mesh,
                                  ThrongVertex *vertices,
                                  size_t capacity,
                                  size_t *count);

// Lists up to `capacity` of the corners of a mesh's triangles, wound so that `(b - a) x (c - a)` points outwards.
// Opening a bank does not check them, so from an untrusted one they may lie outside the vertices.
//
// Threads: any.
ThrongStatus throng_mesh_indices(const ThrongBank *bank,
                                 ThrongHandle mesh,
                                 uint32_t *indices,
                                 size_t capacity,
                                 size_t *count);

// Describes a unit's template.
//
// Threads: any.
ThrongStatus throng_unit_info(const ThrongBank *bank, ThrongHandle unit, ThrongUnitInfo *info, size_t size);

// Lists up to `capacity` of a template's attacks.
//
// Threads: any.
ThrongStatus throng_unit_attacks(const ThrongBank *bank,
                                 ThrongHandle unit,
                                 ThrongUnitAttack *attacks,
                                 size_t capacity,
                                 size_t *count);

// Gives the name of a template's sound group for a state, or for another key such as `select`; 0 if it has none.
//
// Threads: any.
ThrongStatus throng_unit_sound(const ThrongBank *bank, ThrongHandle unit, ThrongText key, ThrongHandle *name);

// Describes a draw record's appearance.
//
// Threads: any.
ThrongStatus throng_appearance_info(const ThrongBank *bank,
                                    ThrongAppearance appearance,
                                    ThrongAppearanceInfo *info,
                                    size_t size);

// Lists up to `capacity` of an appearance's textures.
//
// Threads: any.
ThrongStatus throng_appearance_textures(const ThrongBank *bank,
                                        ThrongAppearance appearance,
                                        ThrongTexture *textures,
                                        size_t capacity,
                                        size_t *count);

// Lists up to `capacity` of the names of an appearance's variants, one for each group.
//
// Threads: any.
ThrongStatus throng_appearance_variants(const ThrongBank *bank,
                                        ThrongAppearance appearance,
                                        ThrongText *names,
                                        size_t capacity,
                                        size_t *count);

// Lists up to `capacity` of a mesh's levels of detail, from the whole mesh to the coarsest. There is always level 0.
//
// Threads: any.
ThrongStatus throng_mesh_levels(const ThrongBank *bank,
                                ThrongHandle mesh,
                                ThrongLevel *levels,
                                size_t capacity,
                                size_t *count);

// As `throng_mesh_vertices`, for one level.
//
// Threads: any.
ThrongStatus throng_level_vertices(const ThrongBank *bank,
                                   ThrongHandle mesh,
                                   uint32_t level,
                                   ThrongVertex *vertices,
                                   size_t capacity,
                                   size_t *count);

// Lists up to `capacity` of the further fields of a level's vertices, in the same order.
//
// Threads: any.
ThrongStatus throng_level_vertex_extras(const ThrongBank *bank,
                                        ThrongHandle mesh,
                                        uint32_t level,
                                        ThrongVertexExtras *extras,
                                        size_t capacity,
                                        size_t *count);

// As `throng_mesh_indices`, for one level.
//
// Threads: any.
ThrongStatus throng_level_indices(const ThrongBank *bank,
                                  ThrongHandle mesh,
                                  uint32_t level,
                                  uint32_t *indices,
                                  size_t capacity,
                                  size_t *count);

// Lists up to `capacity` of a level's parts, in the order of their indices.
//
// Threads: any.
ThrongStatus throng_level_parts(const ThrongBank *bank,
                                ThrongHandle mesh,
                                uint32_t level,
                                ThrongPart *parts,
                                size_t capacity,
                                size_t *count);

// Describes a material.
//
// Threads: any.
ThrongStatus throng_material_info(const ThrongBank *bank, ThrongHandle material, ThrongMaterialInfo *info, size_t size);

// Lists up to `capacity` of a material's textures, of which each slot has one at most.
//
// Threads: any.
ThrongStatus throng_material_textures(const ThrongBank *bank,
                                      ThrongHandle material,
                                      ThrongMaterialTexture *textures,
                                      size_t capacity,
                                      size_t *count);

// Describes an image.
//
// Threads: any.
ThrongStatus throng_image_info(const ThrongBank *bank, ThrongHandle image, ThrongImageInfo *info, size_t size);

// Gives the image of an appearance's texture for a sampler, such as `baseTex`; 0 if it has none.
//
// Threads: any.
ThrongStatus throng_appearance_image(const ThrongBank *bank,
                                     ThrongAppearance appearance,
                                     ThrongText sampler,
                                     ThrongHandle *image);

// Makes an empty crowd at time 0.
//
// Threads: any.
ThrongStatus throng_crowd_create(const ThrongBank *bank, ThrongCrowd **crowd);

// Frees a crowd and its span. It is refused inside a callback of that crowd.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_destroy(ThrongCrowd *crowd);

// Gives the crowd's time, its count of actors and its memory.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_info(const ThrongCrowd *crowd, ThrongCrowdInfo *info, size_t size);

// Gives a hash of all that decides later events and queries. Peers that run one release of Throng and give the same
// commands get the same hash, whatever their CPUs and however they draw.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_hash(const ThrongCrowd *crowd, uint64_t *hash);

// Adds what another bank has to a running crowd, as `throng_bank_join` does, and makes the joined bank, which the crowd
// plays from now on. Look the new things up in that. Every handle, actor, event and waiting command stays as it is.
//
// Lockstep peers must add the same banks in the same order, between the same two turns.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_add_bank(ThrongCrowd *crowd, const ThrongBank *other, ThrongBank **joined);

// Makes room for `actors` actors with `models` models in all. A crowd grows by itself, so this only moves the
// allocations forward.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_reserve(ThrongCrowd *crowd, size_t actors, size_t models);

// Has the crowd spread each busy turn over the engine's threads, or with a null pointer keep it on the calling one. Events,
// snapshots and the hash are the same either way. `workers` is copied, and its `user` must last for as long as it is set.
//
// A crowd starts with none, even if it is a clone. Copying into it and moving it to another bank leave them as they are.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_set_workers(ThrongCrowd *crowd,
                                      const ThrongWorkers *workers);

// Adds `count` actors, and fills `actors` with their ids, or with 0 from the first that is refused. They take commands
// at once, and can be drawn after the next turn.
//
// A unit or a model as the `source` makes units, a rig or a mesh plain actors, and a tree or a graph actors that it
// drives. The options' `driver` gives any of these bodies another driver, such as a graph for a unit's props and variants.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_spawn(ThrongCrowd *crowd,
                                ThrongHandle source,
                                const ThrongSpawnOptions *options,
                                ThrongActor *actors,
                                size_t count);

// Removes `count` actors from the time `at_us` on, or from the present time if that is 0. The last turn can still be
// drawn with them.
//
// Threads: changes the sink.
ThrongStatus throng_crowd_despawn(ThrongSink *sink, const ThrongActor *actors, size_t count, uint64_t at_us);

// Tells whether an actor takes commands: it has been spawned and not despawned.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_contains(const ThrongCrowd *crowd, ThrongActor actor, bool *contains);

// Makes a mask from `count` weights, which lasts until it is removed. A joint takes the weight of itself or its
// nearest listed ancestor, and otherwise 0.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_add_mask(ThrongCrowd *crowd,
                                   ThrongHandle rig,
                                   const ThrongJointWeight *weights,
                                   size_t count,
                                   ThrongHandle *mask);

// Undoes one `throng_crowd_add_mask`. Once all that gave this mask are undone, its handle is refused. Clips that play with
// it, and commands that have been given, keep it for as long as they last.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_remove_mask(ThrongCrowd *crowd,
                                      ThrongHandle mask);

// Plays one turn, and tells how many events it had. A step of 0 carries out the waiting commands.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_advance(ThrongCrowd *crowd, uint64_t step_us, size_t *event_count);

// Lists up to `capacity` of the last turn's events, by time, then actor, model and marker. They fell after its start
// and up to its end, or on its start if a command put a marker exactly there.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_events(const ThrongCrowd *crowd, ThrongEvent *events, size_t capacity, size_t *count);

// Plays one turn, and then calls back for each event in order, on this thread. `user` is only handed on.
//
// The callback may query, command, spawn and despawn, which acts from the turn's end. It may not advance, replace or
// destroy this crowd, and gets `THRONG_BUSY` if it tries.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_advance_with(ThrongCrowd *crowd, uint64_t step_us, ThrongEventCallback callback, void *user);

// Makes an empty command buffer.
//
// Threads: any.
ThrongStatus throng_command_buffer_create(ThrongCommandBuffer **buffer);

// Frees a command buffer, and drops the commands that it has.
//
// Threads: changes the buffer.
ThrongStatus throng_command_buffer_destroy(ThrongCommandBuffer *buffer);

// Makes the commands that the buffer is given from now on act at the time `at_us`, unless they name one of their own. This
// is how a graph's and a tree's calls get a time. It holds until it is set to 0, or the buffer is applied or cleared.
// A correction cannot wait, so one that gets a time is refused when it is applied.
//
// Threads: changes the buffer.
ThrongStatus throng_command_buffer_set_time(ThrongCommandBuffer *buffer,
                                            uint64_t at_us);

// Tells how many commands the buffer has, which is also the place that its next will have.
//
// Threads: reads the buffer.
ThrongStatus throng_command_buffer_count(const ThrongCommandBuffer *buffer, size_t *count);

// Drops the buffer's commands and its time, and keeps its memory.
//
// Threads: changes the buffer.
ThrongStatus throng_command_buffer_clear(ThrongCommandBuffer *buffer);

// Takes a buffer's commands in their order, as if they were given now, and leaves it cleared. Lockstep holds if all peers
// apply their buffers in the same order, whichever threads filled them.
//
// It tells how many commands were refused, such as one for an actor that has been despawned since. Those change nothing,
// the others still act, and the call returns `THRONG_OK`.
//
// Threads: changes the crowd and the buffer.
ThrongStatus throng_crowd_apply(ThrongCrowd *crowd,
                                ThrongCommandBuffer *buffer,
                                size_t *refusal_count);

// Lists up to `capacity` of the commands that were refused when the buffer was last applied, in their order.
//
// Threads: reads the buffer.
ThrongStatus throng_command_buffer_refusals(const ThrongCommandBuffer *buffer,
                                            ThrongRefusal *refusals,
                                            size_t capacity,
                                            size_t *count);

// Cuts `count` actors to a clip, from its start, in place of all that the stage plays. The rate is from -1,000 to 1,000,
// where 1 is the clip's own.
//
// Threads: changes the sink.
ThrongStatus throng_plain_play(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               ThrongHandle clip,
                               float rate,
                               const ThrongPlainOptions *options);

// Fades a clip in and all else on the stage out, for `count` actors. Asking again for the clip that is playing changes
// nothing, so this can be called every turn.
//
// Threads: changes the sink.
ThrongStatus throng_plain_cross_fade(ThrongSink *sink,
                                     const ThrongActor *actors,
                                     size_t count,
                                     ThrongHandle clip,
                                     float rate,
                                     uint64_t fade_us,
                                     const ThrongPlainOptions *options);

// Fades a clip to a weight from 0 to 1,000, for `count` actors, and leaves the stage's other clips as they are.
//
// Threads: changes the sink.
ThrongStatus throng_plain_blend(ThrongSink *sink,
                                const ThrongActor *actors,
                                size_t count,
                                ThrongHandle clip,
                                float rate,
                                float weight,
                                uint64_t fade_us,
                                const ThrongPlainOptions *options);

// As `throng_plain_blend`, for `count` actors with as many weights.
//
// Threads: changes the sink.
ThrongStatus throng_plain_blend_each(ThrongSink *sink,
                                     const ThrongActor *actors,
                                     const float *weights,
                                     size_t count,
                                     ThrongHandle clip,
                                     float rate,
                                     uint64_t fade_us,
                                     const ThrongPlainOptions *options);

// Fades the stage's clips out, for `count` actors. An attack among them is cancelled.
//
// Threads: changes the sink.
ThrongStatus throng_plain_stop(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               uint64_t fade_us,
                               const ThrongPlainOptions *options);

// Changes the rate of the clips of `count` actors without moving them: 0 pauses, and a negative one plays in reverse.
//
// Threads: changes the sink.
ThrongStatus throng_plain_set_rate(ThrongSink *sink,
                                   const ThrongActor *actors,
                                   size_t count,
                                   float rate,
                                   const ThrongPlainOptions *options);

// As `throng_plain_set_rate`, for `count` actors with as many rates.
//
// Threads: changes the sink.
ThrongStatus throng_plain_set_rate_each(ThrongSink *sink,
                                        const ThrongActor *actors,
                                        const float *rates,
                                        size_t count,
                                        const ThrongPlainOptions *options);

// Makes the clips of `count` actors jump to a time. Nothing on the way is reported.
//
// Threads: changes the sink.
ThrongStatus throng_plain_seek(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               uint64_t time_us,
                               const ThrongPlainOptions *options);

// Changes the repeat time of the attacks of `count` actors. Each one's next hit stays where it is.
//
// Threads: changes the sink.
ThrongStatus throng_plain_set_repeat(ThrongSink *sink,
                                     const ThrongActor *actors,
                                     size_t count,
                                     uint64_t repeat_us,
                                     const ThrongPlainOptions *options);

// Makes `count` units stand idle.
//
// Threads: changes the sink.
ThrongStatus throng_unit_idle(ThrongSink *sink,
                              const ThrongActor *actors,
                              size_t count,
                              const ThrongUnitOptions *options);

// Makes `count` units move at a ground speed from 0 to 1,000. They walk, run or stand as their templates' speeds say.
//
// Threads: changes the sink.
ThrongStatus throng_unit_walk(ThrongSink *sink,
                              const ThrongActor *actors,
                              size_t count,
                              float speed,
                              const ThrongUnitOptions *options);

// As `throng_unit_walk`, for `count` units with as many speeds.
//
// Threads: changes the sink.
ThrongStatus throng_unit_walk_each(ThrongSink *sink,
                                   const ThrongActor *actors,
                                   const float *speeds,
                                   size_t count,
                                   const ThrongUnitOptions *options);

// Makes `count` units loop in the state of a name, such as `gather_tree`, at each animation's speed times `factor`.
//
// Threads: changes the sink.
ThrongStatus throng_unit_play(ThrongSink *sink,
                              const ThrongActor *actors,
                              size_t count,
                              ThrongHandle state,
                              float factor,
                              const ThrongUnitOptions *options);

// As `throng_unit_play`, but the `count` units stop on the last frame, and report `THRONG_EVENT_KIND_END`.
//
// Threads: changes the sink.
ThrongStatus throng_unit_play_once(ThrongSink *sink,
                                   const ThrongActor *actors,
                                   size_t count,
                                   ThrongHandle state,
                                   float factor,
                                   const ThrongUnitOptions *options);

// Makes `count` units play `death` once and hold it.
//
// Threads: changes the sink.
ThrongStatus throng_unit_die(ThrongSink *sink,
                             const ThrongActor *actors,
                             size_t count,
                             const ThrongUnitOptions *options);

// Makes `count` units attack in the state of a name, such as `attack_ranged`, until another state is asked for. Each
// hit is one `THRONG_EVENT_KIND_EVENT`, on its exact microsecond. The first counts from each call.
//
// Threads: changes the sink.
ThrongStatus throng_unit_attack(ThrongSink *sink,
                                const ThrongActor *actors,
                                size_t count,
                                ThrongHandle state,
                                ThrongAttack attack,
                                const ThrongUnitOptions *options);

// Changes the repeat time of the attacks of `count` units. Each one's next hit stays where it is.
//
// Threads: changes the sink.
ThrongStatus throng_unit_set_repeat(ThrongSink *sink,
                                    const ThrongActor *actors,
                                    size_t count,
                                    uint64_t repeat_us,
                                    const ThrongUnitOptions *options);

// Sets a `ThrongSelection` of `count` units to the name of a variant, or clears it with 0. A unit takes this
// whatever drives it, and the other commands only while its states do.
//
// Threads: changes the sink.
ThrongStatus throng_unit_select(ThrongSink *sink,
                                const ThrongActor *actors,
                                size_t count,
                                uint32_t selection,
                                ThrongHandle variant,
                                const ThrongUnitOptions *options);

// Tells whether any variant of an actor, or of a prop that it can have, has an animation for the state of a name. A unit
// that is put in a state that it lacks plays `idle`.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_has_state(const ThrongCrowd *crowd,
                                    ThrongActor actor,
                                    ThrongHandle state,
                                    bool *has_it);

// Tells whether an actor, or a prop that it can have, has a variant of a name. Selecting one that it lacks changes nothing.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_has_variant(const ThrongCrowd *crowd,
                                      ThrongActor actor,
                                      ThrongHandle variant,
                                      bool *has_it);

// Gives the crowd's own span. It lasts as long as the crowd, and always shows the last turn.
//
// Threads: any.
ThrongStatus throng_crowd_span(const ThrongCrowd *crowd, const ThrongSpan **span);

// Makes a copy of a span, to draw one turn while the crowd simulates the next.
//
// Threads: reads the source.
ThrongStatus throng_span_clone(const ThrongSpan *source, ThrongSpan **copy);

// Replaces what a copy holds, in the memory that it has.
//
// Threads: changes the copy, and reads the source.
ThrongStatus throng_span_copy(ThrongSpan *copy, const ThrongSpan *source);

// Frees a copy.
//
// Threads: changes the copy.
ThrongStatus throng_span_destroy(ThrongSpan *copy);

// Gives the span's times and its memory.
//
// Threads: reads the span.
ThrongStatus throng_span_info(const ThrongSpan *span, ThrongSpanInfo *info, size_t size);

// Tells whether an actor exists at some time in the span: from the first turn after its spawn, and until the turn after
// the one in which it is despawned.
//
// Threads: reads the span.
ThrongStatus throng_span_contains(const ThrongSpan *span, ThrongActor actor, bool *contains);

// Lists up to `capacity` of an actor's models, parents first. Events and draws name a model by its place in this list.
//
// Threads: reads the span.
ThrongStatus throng_span_models(const ThrongSpan *span,
                                ThrongActor actor,
                                uint64_t time_us,
                                ThrongModel *models,
                                size_t capacity,
                                size_t *count);

// Lists up to `capacity` of the clips that an actor plays, in order of model and stage.
//
// Threads: reads the span.
ThrongStatus throng_span_layers(const ThrongSpan *span,
                                ThrongActor actor,
                                uint64_t time_us,
                                ThrongLayer *layers,
                                size_t capacity,
                                size_t *count);

// Finds `count` sockets, and writes as many transforms, each in its actor's own space. They are bit-identical on every
// CPU.
//
// Threads: reads the span.
ThrongStatus throng_span_sockets(const ThrongSpan *span,
                                 const ThrongSocket *sockets,
                                 ThrongTransform *transforms,
                                 size_t count);

// For `count` events of the span's turn, writes as many transforms: where each one's missile starts, in its actor's own
// space. It is the pose that made the hit, even if a command of that instant has replaced it.
//
// Threads: reads the span.
ThrongStatus throng_span_launch_points(const ThrongSpan *span,
                                       const ThrongEvent *events,
                                       ThrongTransform *transforms,
                                       size_t count);

// For `count` actors, writes as many transforms: where a missile would start at any time, in the actor's own space.
//
// Threads: reads the span.
ThrongStatus throng_span_launch_points_at(const ThrongSpan *span,
                                          uint64_t time_us,
                                          const ThrongActor *actors,
                                          ThrongTransform *transforms,
                                          size_t count);

// For `count` actors, writes as many boxes for culling. Each holds its actor and its props throughout the span, in the
// actor's own space.
//
// Threads: reads the span.
ThrongStatus throng_span_bounds(const ThrongSpan *span, const ThrongActor *actors, ThrongBounds *bounds, size_t count);

// For `count` actors, writes as many motions: how the base stage moves each from one time of the span to another.
//
// Threads: reads the span.
ThrongStatus throng_span_root_motions(const ThrongSpan *span,
                                      uint64_t from_us,
                                      uint64_t to_us,
                                      const ThrongActor *actors,
                                      ThrongRootMotion *motions,
                                      size_t count);

// Moves the `count` transforms of as many actors by their root motion over the whole span. Call it once after each turn.
//
// Threads: reads the span.
ThrongStatus throng_span_apply_root_motion(const ThrongSpan *span,
                                           const ThrongActor *actors,
                                           ThrongTransform *transforms,
                                           size_t count);

// For `count` actors, writes as many placements.
//
// Threads: reads the span.
ThrongStatus throng_span_placements(const ThrongSpan *span,
                                    uint64_t time_us,
                                    const ThrongActor *actors,
                                    ThrongPlacement *placements,
                                    size_t count);

// Sets how fast the own time of `count` actors runs, from 0, which freezes them, to 100. Their clips, fades, hits,
// overlays, aims and root motion all follow, exactly: a freeze of 700 ms delays every later hit by 700 ms.
//
// Here and in every `throng_actor_` command, `at_us` is a later time at which to act, or 0 for the present.
//
// Threads: changes the sink.
ThrongStatus throng_actor_set_time_scale(ThrongSink *sink,
                                         const ThrongActor *actors,
                                         size_t count,
                                         float scale,
                                         uint64_t at_us);

// For `count` actors, writes as many time scales.
//
// Threads: reads the span.
ThrongStatus throng_span_time_scales(const ThrongSpan *span,
                                     uint64_t time_us,
                                     const ThrongActor *actors,
                                     float *scales,
                                     size_t count);

// Puts `count` actors on as many hosts, each in place of any host that it has. `point` is the name of a host's prop point
// or joint, or 0 for its origin.
//
// An attached actor keeps its own driver, time and events. It is drawn on its host, and is let go when that despawns. A
// host that the actor carries is refused, and so is one that 8 others carry.
//
// Threads: changes the sink.
ThrongStatus throng_actor_attach(ThrongSink *sink,
                                 const ThrongActor *actors,
                                 const ThrongActor *hosts,
                                 size_t count,
                                 ThrongHandle point,
                                 const ThrongSocketOptions *options);

// Lets `count` actors go from their hosts, if they have any.
//
// Threads: changes the sink.
ThrongStatus throng_actor_detach(ThrongSink *sink, const ThrongActor *actors, size_t count, uint64_t at_us);

// For `count` actors, writes as many hosts: the actor that each is attached to, or 0.
//
// Threads: reads the span.
ThrongStatus throng_span_hosts(const ThrongSpan *span,
                               uint64_t time_us,
                               const ThrongActor *actors,
                               ThrongActor *hosts,
                               size_t count);

// For `count` actors, writes as many carriers: each one's outermost host, or itself if it is not attached. An attached
// actor's sockets, joints and bounds are in its carrier's space.
//
// Threads: reads the span.
ThrongStatus throng_span_carriers(const ThrongSpan *span,
                                  uint64_t time_us,
                                  const ThrongActor *actors,
                                  ThrongActor *carriers,
                                  size_t count);

// Adds a prop, which is a model or a mesh, to `count` actors, unless they have that very one there. `point` is the name of
// a prop point or a joint. With 0 it is the origin, where a skinned mesh of the actor's rig is worn as clothing.
//
// An actor has 64 added props at most, and one more undoes the earliest.
//
// Threads: changes the sink.
ThrongStatus throng_actor_add_prop(ThrongSink *sink,
                                   const ThrongActor *actors,
                                   size_t count,
                                   ThrongHandle prop,
                                   ThrongHandle point,
                                   const ThrongSocketOptions *options);

// Undoes `throng_actor_add_prop` of that prop on that socket for `count` actors, whatever the offset.
//
// Threads: changes the sink.
ThrongStatus throng_actor_remove_prop(ThrongSink *sink,
                                      const ThrongActor *actors,
                                      size_t count,
                                      ThrongHandle prop,
                                      ThrongHandle point,
                                      const ThrongSocketOptions *options);

// Keeps a mesh of `count` actors from being drawn, wherever and whenever their bodies have it by themselves. What sits on it
// is still drawn. `part` can also be a model, such as a mount's rider, which is hidden with all that sits on it.
//
// Threads: changes the sink.
ThrongStatus throng_actor_hide(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               ThrongHandle part,
                               uint64_t at_us);

// Undoes `throng_actor_hide` for `count` actors.
//
// Threads: changes the sink.
ThrongStatus throng_actor_show(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               ThrongHandle part,
                               uint64_t at_us);

// Turns a joint or rigid node of `count` actors to as many angles. `joint` is its name; with 0, the whole prop that is the
// options' `model` turns about its origin. It can be called every turn, and angles of 0 turn it back.
//
// Sockets, launch points, props and attached actors follow, the same on every machine. An aim below another adds to it, so
// a turret takes the yaw and its barrel only the pitch. An actor has 32 aims at most, and one more undoes the earliest.
//
// Threads: changes the sink.
ThrongStatus throng_actor_aim(ThrongSink *sink,
                              const ThrongActor *actors,
                              const ThrongAngles *angles,
                              size_t count,
                              ThrongHandle joint,
                              const ThrongActorAimOptions *options);

// The same with `count` directions, each in its actor's own space: the angles are those that point the joint there.
//
// Threads: changes the sink.
ThrongStatus throng_actor_aim_towards(ThrongSink *sink,
                                      const ThrongActor *actors,
                                      const ThrongVector *directions,
                                      size_t count,
                                      ThrongHandle joint,
                                      const ThrongActorAimOptions *options);

// For `count` actors, writes the angles that the aim of a joint has got to. `model` is a place among the actor's models, or
// `THRONG_ANY_MODEL`. A `joint` of 0 asks about that whole prop.
//
// Threads: reads the span.
ThrongStatus throng_span_aims(const ThrongSpan *span,
                              uint64_t time_us,
                              ThrongHandle joint,
                              uint32_t model,
                              const ThrongActor *actors,
                              ThrongAngles *angles,
                              size_t count);

// Lists up to `capacity` of the names of a clip's curves, which include the weights of the morph targets that it animates.
//
// Threads: any.
ThrongStatus throng_clip_curves(const ThrongBank *bank,
                                ThrongHandle clip,
                                ThrongText *names,
                                size_t capacity,
                                size_t *count);

// Gives the value of one of a clip's curves at a time from its start. A time past the end gives the value at the end.
//
// Threads: any.
ThrongStatus throng_clip_curve_value(const ThrongBank *bank,
                                     ThrongHandle clip,
                                     ThrongText name,
                                     uint64_t time_us,
                                     float *value);

// Lists up to `capacity` of a mesh's morph targets, in the source's order.
//
// Threads: any.
ThrongStatus throng_mesh_morph_targets(const ThrongBank *bank,
                                       ThrongHandle mesh,
                                       ThrongMorphTarget *targets,
                                       size_t capacity,
                                       size_t *count);

// Lists up to `capacity` of the deltas of the morph target numbered `target`, in rising order of vertex. At a weight
// `w`, each moves its vertex by `w - default_weight` times itself.
//
// Threads: any.
ThrongStatus throng_mesh_morph_deltas(const ThrongBank *bank,
                                      ThrongHandle mesh,
                                      uint32_t target,
                                      ThrongMorphDelta *deltas,
                                      size_t capacity,
                                      size_t *count);

// For `count` actors, writes as many values of the curve of a name, blended with the clips' weights. They are bit-identical
// on every CPU.
//
// `model` is a place among the actor's models, or `THRONG_ANY_MODEL` for the first whose clips have the curve. Where no
// clip has it, the value is the default weight of the morph target of that name, or else 0.
//
// Threads: reads the span.
ThrongStatus throng_span_curves(const ThrongSpan *span,
                                uint64_t time_us,
                                ThrongHandle name,
                                uint32_t model,
                                const ThrongActor *actors,
                                float *values,
                                size_t count);

// Lists up to `capacity` of the weights to draw one of an actor's models with: one for each of its mesh's morph targets, in
// their order. A `ThrongDraw` tells its actor and model.
//
// Threads: reads the span.
ThrongStatus throng_span_morph_weights(const ThrongSpan *span,
                                       ThrongActor actor,
                                       uint32_t model,
                                       uint64_t time_us,
                                       float *weights,
                                       size_t capacity,
                                       size_t *count);

// Gives `count` actors another driver, which starts afresh: `THRONG_DRIVER_CLIPS`, `THRONG_DRIVER_STATES`, a tree, a graph
// or one of the game's. The last one's clips play on in silence while they fade out, and its attack ends. Overlays, props,
// aims and the time scale stay.
//
// With an `at_us` of 0 the new driver takes commands straight away, and otherwise only once that time has come.
//
// Threads: changes the sink.
ThrongStatus throng_actor_set_driver(ThrongSink *sink,
                                     const ThrongActor *actors,
                                     size_t count,
                                     ThrongHandle driver,
                                     uint64_t fade_us,
                                     uint64_t at_us);

// Gives the handle of what drives an actor, with the calls since the last turn.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_driver(const ThrongCrowd *crowd, ThrongActor actor, ThrongHandle *driver);

// Makes one of the game's own drivers known, and gives its handle. A driver of the same name is replaced, and its actors
// keep their states. A restored crowd has the names and states but not the code, so add each again.
//
// `user` is only handed on, and must last as long as this crowd and its copies do. The callback runs on the thread that
// advances one of those. A call from it on that crowd gets `THRONG_BUSY`.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_add_driver(ThrongCrowd *crowd,
                                     ThrongText name,
                                     ThrongDriverCallback callback,
                                     void *user,
                                     ThrongHandle *driver);

// Has one of the game's drivers called with a copy of `size` bytes, for each of `count` actors that it drives.
//
// Threads: changes the sink.
ThrongStatus throng_actor_tell(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               ThrongHandle driver,
                               const void *command,
                               size_t size,
                               uint64_t at_us);

// Writes the first `size` bytes of what one of the game's drivers remembers of an actor, as the last turn left it.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_driver_state(const ThrongCrowd *crowd,
                                       ThrongActor actor,
                                       ThrongHandle driver,
                                       void *state,
                                       size_t size);

// Asks for a `THRONG_CUE_KIND_ALARM` after so much of the actor's own time, from 1 ms to an hour, in place of any that was
// asked for before. A wait of 0 cancels that.
//
// Threads: changes the turn.
ThrongStatus throng_turn_wake_in(ThrongTurn *turn,
                                 uint64_t wait_us);

// Tells the game a name, as a `THRONG_EVENT_KIND_NOTE` of this instant.
//
// Threads: changes the turn.
ThrongStatus throng_turn_note(ThrongTurn *turn, ThrongHandle name);

// Makes a frame with one tier, of full detail.
//
// Threads: any.
ThrongStatus throng_frame_create(const ThrongFrameOptions *options, ThrongFrame **frame);

// Frees a frame.
//
// Threads: changes the frame.
ThrongStatus throng_frame_destroy(ThrongFrame *frame);

// Sets the frame's levels of detail: a `count` of from 1 to 8, from the finest to the coarsest. It ends any plan.
//
// Threads: changes the frame.
ThrongStatus throng_frame_set_tiers(ThrongFrame *frame, const ThrongTier *tiers, size_t count);

// Sets how many bytes the table of the tiers' `poses_a_second` may take; at first 96 MiB. Once it is full, actors that
// need more of it are posed one by one. It ends any plan.
//
// Threads: changes the frame.
ThrongStatus throng_frame_set_table_budget(ThrongFrame *frame, size_t bytes);

// Tells how much of that budget an evaluated frame has taken.
//
// Threads: reads the frame.
ThrongStatus throng_frame_table_bytes(const ThrongFrame *frame, size_t *bytes);

// Makes the next frame pose every actor afresh. With a tier's `every` or `poses_a_second`, call it when the buffer's
// content is lost. No call is needed after a rollback, a restore, a step back in time, or a job that was not run. It ends
// any plan.
//
// Threads: changes the frame.
ThrongStatus throng_frame_forget_poses(ThrongFrame *frame);

// Sets the tier of each of `count` visible actors, so that the frame's work is at most `budget` and is shared by their
// significance, and gives the work that was chosen. Work counts matrices, so a budget of infinity gives that of full
// detail. It ends any plan.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_choose_tiers(ThrongFrame *frame,
                                       const ThrongSpan *span,
                                       ThrongVisible *visible,
                                       size_t count,
                                       double budget,
                                       double *work);

// Plans the picture of `count` visible actors at a time in the span, and gives its sizes. The list is copied. Until the
// plan has been evaluated, a call that changes the span or its crowd ends it.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_plan(ThrongFrame *frame,
                               const ThrongSpan *span,
                               uint64_t time_us,
                               const ThrongVisible *visible,
                               size_t count,
                               ThrongPlan *plan);

// Carries out the plan, on this thread or the frame's workers. `palettes` has `size` bytes, at least the plan's
// `palette_bytes`, and is aligned for its numbers.
//
// It is never read, so it can be a mapped upload buffer, and is written fastest if aligned to 64.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_evaluate(ThrongFrame *frame, void *palettes, size_t size);

// Cuts the plan into jobs for the engine's own threads, and tells how many there are. `palettes` and `size` are as for
// `throng_frame_evaluate`, and the buffer must last until the last job has ended.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_start_jobs(ThrongFrame *frame, void *palettes, size_t size, size_t *job_count);

// Runs the job numbered `job`, from 0 up. Each runs once, in any order and on any thread, and the result is the same as
// that of `throng_frame_evaluate`.
//
// Threads: reads the frame and the span, so any number of jobs can run at once.
ThrongStatus throng_frame_run_job(const ThrongFrame *frame, size_t job);

// Writes `count` of an evaluated frame's draw records, from the one numbered `first`, so threads can take a part each.
// An actor's records are together, parents first.
//
// Threads: reads the frame.
ThrongStatus throng_frame_draws(const ThrongFrame *frame, size_t first, ThrongDraw *draws, size_t count);

// Lists up to `capacity` of the stretches of the buffer that an evaluated frame wrote: what has to be uploaded. Without
// a tier's `every` or `poses_a_second`, a plan's is one, of all the palettes.
//
// Threads: reads the frame.
ThrongStatus throng_frame_written(const ThrongFrame *frame, ThrongRange *ranges, size_t capacity, size_t *count);

// Draws `count` actors at a time in the span, for a `camera_count` of up to 8. It culls them, chooses each one's tier and its
// meshes' levels by their size on screen, poses each once for all cameras, and sorts the models into batches. An actor gets
// no finer tier than its own `tier`. One with a stale id, or a world transform that is not finite, is skipped. It ends any plan.
//
// Threads: changes the frame, and reads the span. The work is spread over the frame's workers.
ThrongStatus throng_frame_draw(ThrongFrame *frame,
                               const ThrongSpan *span,
                               uint64_t time_us,
                               const ThrongVisible *actors,
                               size_t count,
                               const ThrongCamera *cameras,
                               size_t camera_count,
                               const ThrongDrawOptions *options);

// Tells what `throng_frame_draw` has made. `size` is `sizeof(ThrongDrawList)`.
//
// Threads: reads the frame.
ThrongStatus throng_frame_draw_list(const ThrongFrame *frame, ThrongDrawList *list, size_t size);

// Lists up to `capacity` of the batches of the camera numbered `camera`, in order of mesh and level.
//
// Threads: reads the frame.
ThrongStatus throng_frame_batches(const ThrongFrame *frame,
                                  size_t camera,
                                  ThrongBatch *batches,
                                  size_t capacity,
                                  size_t *count);

// Lists up to `capacity` of the places in the game's list that `throng_frame_draw` has skipped.
//
// Threads: reads the frame.
ThrongStatus throng_frame_skipped(const ThrongFrame *frame, size_t *places, size_t capacity, size_t *count);

// Tells how a batch is painted. `size` is `sizeof(ThrongSurface)`.
//
// Threads: any.
ThrongStatus throng_batch_surface(const ThrongBank *bank,
                                  const ThrongBatch *batch,
                                  ThrongSurface *surface,
                                  size_t size);

// Gives the skinning functions in a `ThrongLanguage`. They belong to this version of Throng, and the text lasts for good.
//
// Threads: any.
ThrongStatus throng_gpu_shader(uint32_t language,
                               ThrongText *text);

// Lists up to `capacity` texels of the table that the shader functions read. Upload it once for each bank. Each call
// poses all the bank's clips, which for a whole game takes about a second.
//
// Threads: any.
ThrongStatus throng_gpu_table(const ThrongBank *bank, ThrongTexel *texels, size_t capacity, size_t *count);

// Makes an empty set of instances.
//
// Threads: any.
ThrongStatus throng_instances_create(ThrongInstances **instances);

// Frees a set of instances.
//
// Threads: changes the instances.
ThrongStatus throng_instances_destroy(ThrongInstances *instances);

// Replaces the instances with the shown models of `count` actors at a time in the span, and tells how many there are.
// If a time or an actor is refused there are none. To use several threads, give each a part of the list and instances
// of its own.
//
// Threads: changes the instances, and reads the span.
ThrongStatus throng_instances_prepare(ThrongInstances *instances,
                                      const ThrongSpan *span,
                                      uint64_t time_us,
                                      const ThrongActor *actors,
                                      size_t count,
                                      size_t *instance_count);

// Lists up to `capacity` of the instances, in the order of their actors and parents first. A prop finds its parent by
// counting back, so upload them in that order. The buffer is never read, so it can be a mapped upload buffer.
//
// Threads: reads the instances.
ThrongStatus throng_instances_records(const ThrongInstances *instances,
                                      ThrongInstance *records,
                                      size_t capacity,
                                      size_t *count);

// Lists up to `capacity` of the appearances of the instances that are units', in order.
//
// Threads: reads the instances.
ThrongStatus throng_instances_appearances(const ThrongInstances *instances,
                                          ThrongInstanceAppearance *appearances,
                                          size_t capacity,
                                          size_t *count);

// Lists up to `capacity` of the places, in the list that was prepared, of the actors that instances cannot show.
// They have no instances, so draw them with `throng_frame_plan`.
//
// Threads: reads the instances.
ThrongStatus throng_instances_left_out(const ThrongInstances *instances,
                                       size_t *places,
                                       size_t capacity,
                                       size_t *count);

// Finds the place of a rig's joint in a `ThrongPose`, by its name or by a humanoid bone's after an `@`.
//
// Threads: any.
ThrongStatus throng_rig_find_joint(const ThrongBank *bank, ThrongHandle rig, ThrongText name, size_t *place);

// Finds `joint_count` joints, by their names in a rig, on each of `actor_count` actors, in a `ThrongJointSpace`. It writes
// all of them for the first actor, then for the second, and so on, so `capacity` must be at least the product of the two.
// `model` is a place among each actor's models, or `THRONG_ANY_MODEL` for its first with the rig.
//
// The transforms follow aims but no corrections or hooks, and are bit-identical on every CPU, so they suit hit boxes.
//
// Threads: reads the span.
ThrongStatus throng_span_joints(const ThrongSpan *span,
                                uint64_t time_us,
                                const ThrongActor *actors,
                                size_t actor_count,
                                uint32_t model,
                                ThrongHandle rig,
                                const ThrongText *joints,
                                size_t joint_count,
                                uint32_t space,
                                ThrongTransform *transforms,
                                size_t capacity);

// Has the frame run a hook on each pose of the actors that `throng_frame_set_hooked` names; or with null, no longer. That
// comes after aims and corrections, and palettes, props and attached actors follow. `user` is only handed on. It ends any
// plan.
//
// The hook runs inside the plan and the jobs, so on several threads at once if they do. It runs again for each use of a
// pose that something sits on, and should give the same result each time. It may query the span, and gets `THRONG_BUSY`
// if it tries to change that or the frame. It is for the eye: sockets and bounds know nothing of it.
//
// Threads: changes the frame.
ThrongStatus throng_frame_set_pose_hook(ThrongFrame *frame,
                                        ThrongPoseHook hook,
                                        void *user);

// Names the `count` actors that the frame's hook runs on, in place of those before. The list is copied, and an actor in it
// that is not visible costs nothing. It ends any plan.
//
// Threads: changes the frame.
ThrongStatus throng_frame_set_hooked(ThrongFrame *frame,
                                     const ThrongActor *actors,
                                     size_t count);

// Gives the text of a `ThrongSceneShader` in a `ThrongLanguage`. It belongs to this version of Throng, and lasts for good.
//
// Threads: any.
ThrongStatus throng_scene_shader(uint32_t shader,
                                 uint32_t language,
                                 ThrongText *text);

// Makes a scene with no actors, whose work stays on the calling thread.
//
// Threads: any.
ThrongStatus throng_scene_create(ThrongScene **scene);

// Frees a scene.
//
// Threads: changes the scene.
ThrongStatus throng_scene_destroy(ThrongScene *scene);

// Tells a scene's settings. `size` is `sizeof(ThrongSceneSettings)`.
//
// Threads: reads the scene.
ThrongStatus throng_scene_settings(const ThrongScene *scene, ThrongSceneSettings *settings, size_t size);

// Changes a scene's settings. Another error or table budget has the next frame make the table and all records again.
//
// Threads: changes the scene.
ThrongStatus throng_scene_set_settings(ThrongScene *scene, const ThrongSceneSettings *settings);

// As `throng_frame_set_workers`, for the scene's own work.
//
// Threads: changes the scene.
ThrongStatus throng_scene_set_workers(ThrongScene *scene, const ThrongWorkers *workers);

// Says which `count` actors are to be drawn, and where they are at a time. Frames between the times of the last two calls are
// interpolated, so call it after each turn with the span's end, or before each frame with that frame's time. `user_data` is null,
// or has two words of the game's own for each actor. An entry with a stale id, or a world transform that is not finite, is
// skipped. The frame says which actors are hooked, and this ends any plan of it.
//
// Threads: changes the scene and the frame, and reads the span. The work is spread over the scene's workers.
ThrongStatus throng_scene_place(ThrongScene *scene,
                                ThrongFrame *frame,
                                const ThrongSpan *span,
                                uint64_t time_us,
                                const ThrongVisible *actors,
                                size_t count,
                                const uint32_t *user_data);

// Lists up to `capacity` of the places in the game's list that `throng_scene_place` has skipped.
//
// Threads: reads the scene.
ThrongStatus throng_scene_skipped(const ThrongScene *scene, size_t *places, size_t capacity, size_t *count);

// Has `count` actors appear at once where the next `throng_scene_place` puts them, as they should when they are teleported.
//
// Threads: changes the scene.
ThrongStatus throng_scene_cut(ThrongScene *scene,
                              const ThrongActor *actors,
                              size_t count);

// Gives the world transform that each of `count` actors is drawn with at a time. One that the last list did not have is refused.
//
// Threads: reads the scene.
ThrongStatus throng_scene_worlds(const ThrongScene *scene,
                                 const ThrongActor *actors,
                                 size_t count,
                                 uint64_t time_us,
                                 ThrongTransform *worlds);

// Prepares the frame at a time in the span, for a `camera_count` of up to 8. Then fit the buffers to `throng_scene_buffer_size`,
// and carry out `throng_scene_uploads`, `throng_scene_dispatches` and `throng_scene_batches`. If you do not, call
// `throng_scene_resend`. The near actors are posed with `frame`, which has their ground, ragdolls and hook, and must be in single
// precision. This ends any plan of it, and makes it forget its poses.
//
// Threads: changes the scene and the frame, and reads the span. The work is spread over the workers of both.
ThrongStatus throng_scene_draw(ThrongScene *scene,
                               ThrongFrame *frame,
                               const ThrongSpan *span,
                               uint64_t time_us,
                               const ThrongCamera *cameras,
                               size_t camera_count);

// Tells how many bytes a `ThrongSceneBuffer` must have for this frame: at most 128 MiB. If yours is smaller, make a new one. Its
// old content is not needed, since the uploads then have all of it.
//
// Threads: reads the scene.
ThrongStatus throng_scene_buffer_size(const ThrongScene *scene,
                                      uint32_t buffer,
                                      uint64_t *size);

// Lists up to `capacity` of this frame's uploads. There are at most 14.
//
// Threads: reads the scene.
ThrongStatus throng_scene_uploads(const ThrongScene *scene, ThrongUpload *uploads, size_t capacity, size_t *count);

// Lists up to `capacity` of this frame's compute passes, in order. There are at most 4. Each reads what the last has written,
// so put a barrier after each.
//
// Threads: reads the scene.
ThrongStatus throng_scene_dispatches(const ThrongScene *scene,
                                     ThrongDispatch *dispatches,
                                     size_t capacity,
                                     size_t *count);

// Lists up to `capacity` of the indirect draws of the camera numbered `camera`.
//
// Threads: reads the scene.
ThrongStatus throng_scene_batches(const ThrongScene *scene,
                                  size_t camera,
                                  ThrongIndirectBatch *batches,
                                  size_t capacity,
                                  size_t *count);

// Lists up to `capacity` of the actors that the CPU has posed in this frame, each with its world transform.
//
// Threads: reads the scene.
ThrongStatus throng_scene_posed(const ThrongScene *scene, ThrongVisible *actors, size_t capacity, size_t *count);

// Makes the next frame upload everything, for when the buffers are lost or a frame was not carried out.
//
// Threads: changes the scene.
ThrongStatus throng_scene_resend(ThrongScene *scene);

// Has the frame spread the work of each call over the engine's threads, or with a null pointer keep it on the calling
// one. `workers` is copied, and its `user` must last for as long as it is set. It ends any plan.
//
// Threads: changes the frame.
ThrongStatus throng_frame_set_workers(ThrongFrame *frame, const ThrongWorkers *workers);

// Gives the flag of a name, which is the same in every program. A game can also use any numbers of its own but 0.
//
// Threads: any.
ThrongStatus throng_flag_named(ThrongText name, uint32_t *flag);

// Gives an actor a tree, in place of its clips, graph or other tree. With 0 it takes the tree away.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_use(ThrongCrowd *crowd, ThrongActor actor, ThrongHandle tree);

// As `throng_tree_use`, for one of several users, as when gunners share a turret.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_acquire(ThrongCrowd *crowd, ThrongActor actor, ThrongHandle tree);

// Counts one user less. The last one takes the tree away.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_release(ThrongCrowd *crowd, ThrongActor actor);

// Aims a node of `count` actors at a weight. A tree's calls change its state at once, and the next turn plays on from
// there. For a later time, see `throng_command_buffer_set_time`.
//
// Threads: changes the sink.
ThrongStatus throng_tree_set(ThrongSink *sink,
                             const ThrongActor *actors,
                             size_t count,
                             ThrongAim aim,
                             const ThrongSetOptions *options);

// A knob on each of three nodes in turn, with the middle one's weight, blend and rate. Only that one keeps its flag.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_three_knobs(ThrongCrowd *crowd,
                                         ThrongActor actor,
                                         ThrongHandle left,
                                         ThrongAim middle,
                                         ThrongHandle right,
                                         const ThrongSetOptions *options);

// Fades a node and all below it out, silently, for `count` actors. Here `blend_us` is the whole time.
//
// Threads: changes the sink.
ThrongStatus throng_tree_clear(ThrongSink *sink,
                               const ThrongActor *actors,
                               size_t count,
                               ThrongHandle node,
                               uint64_t blend_us);

// Changes an attack's repeat time. The next hit stays where it is.
//
// Threads: changes the sink.
ThrongStatus throng_tree_set_repeat(ThrongSink *sink, ThrongActor actor, uint64_t repeat_us);

// Plays a leaf at a fixed place. Until its first end, `throng_span_placements` has the actor on the clip's path, which
// it comes onto within 200 ms.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_start_scripted(ThrongCrowd *crowd, ThrongActor actor, const ThrongScripted *scripted);

// Says where the game has `count` actors, in as many transforms, for look-at and `throng_tree_face_point`.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_placements(ThrongCrowd *crowd,
                                        const ThrongActor *actors,
                                        const ThrongTransform *transforms,
                                        size_t count);

// Names the three siblings that look-at weights in every turn from now on, of which `straight` holds the whole body.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_look_at_nodes(ThrongCrowd *crowd,
                                           ThrongActor actor,
                                           ThrongHandle straight,
                                           ThrongHandle left,
                                           ThrongHandle right);

// Turns towards a point in the world, at 0.22 degrees a second for each unit of speed. The speed starts at 120, and only
// one above 20 replaces it.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_look_at(ThrongCrowd *crowd,
                                 ThrongActor actor,
                                 ThrongVector point,
                                 float speed);

// Turns back to straight ahead. The speed is as for `throng_tree_look_at`.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_stop_look_at(ThrongCrowd *crowd, ThrongActor actor, float speed);

// Moves two angles evenly to new values, in degrees: `max`, at which a side has half the weight, and `limit`, the
// largest that is turned to. Both start at 90.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_look_at_limits(ThrongCrowd *crowd,
                                            ThrongActor actor,
                                            float max,
                                            float limit,
                                            uint64_t blend_us);

// Names the nodes that bend a prone actor's legs, and the bends at which they are fully down and up: `min < 0 < max`.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_prone_nodes(ThrongCrowd *crowd,
                                         ThrongActor actor,
                                         float min,
                                         float max,
                                         ThrongHandle down,
                                         ThrongHandle straight,
                                         ThrongHandle up);

// Moves the prone fraction to 1, at a pace that takes `time_us` for the whole way.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_enter_prone(ThrongCrowd *crowd, ThrongActor actor, uint64_t time_us);

// Moves the prone fraction back to 0 in the same way.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_exit_prone(ThrongCrowd *crowd, ThrongActor actor, uint64_t time_us);

// Says how the ground bends under the actor, in degrees. While it is prone, a change bends its legs.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_ground_bend(ThrongCrowd *crowd, ThrongActor actor, float bend);

// If the actor is prone, sets the clips of its legs up and down, and then bends its legs to the ground.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_update_prone(ThrongCrowd *crowd,
                                      ThrongActor actor,
                                      ThrongHandle up,
                                      ThrongHandle down,
                                      float weight,
                                      uint64_t blend_us,
                                      float rate);

// Names a gunner's aim grid: a group of rows from down to up, each a group of leaves from left to right, `step` degrees
// apart. The caller raises the node itself.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_turret(ThrongCrowd *crowd, ThrongActor actor, ThrongHandle node, float step);

// Says where the gun points, in degrees: `yaw` to the left, and `pitch` up.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_aim_turret(ThrongCrowd *crowd, ThrongActor actor, float yaw, float pitch);

// Stops weighting the aim grid, which keeps its last weights.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_stop_turret(ThrongCrowd *crowd, ThrongActor actor);

// Keeps a `ThrongAnimMode` for the game to read.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_anim_mode(ThrongCrowd *crowd, ThrongActor actor, uint32_t mode);

// Keeps a `ThrongTraverseMode` for the game to read.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_traverse_mode(ThrongCrowd *crowd, ThrongActor actor, uint32_t mode);

// Keeps a `ThrongOrientMode` for the game to read, with the `angle` of `THRONG_ORIENT_MODE_ANGLE`.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_set_orient_mode(ThrongCrowd *crowd, ThrongActor actor, uint32_t mode, float angle);

// Sets `THRONG_ORIENT_MODE_ANGLE` to the heading of a direction in the world.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_face_direction(ThrongCrowd *crowd, ThrongActor actor, ThrongVector direction);

// Sets `THRONG_ORIENT_MODE_ANGLE` to the heading of a point in the world, from the actor's placement.
//
// Threads: changes the crowd.
ThrongStatus throng_tree_face_point(ThrongCrowd *crowd, ThrongActor actor, ThrongVector point);

// Finds a tree's node by its name, in any letter case.
//
// Threads: any.
ThrongStatus throng_tree_find_node(const ThrongBank *bank, ThrongHandle tree, ThrongText name, ThrongHandle *node);

// Lists up to `capacity` of a tree's nodes, depth first, starting with the root.
//
// Threads: any.
ThrongStatus throng_tree_nodes(const ThrongBank *bank,
                               ThrongHandle tree,
                               ThrongNodeInfo *nodes,
                               size_t capacity,
                               size_t *count);

// Describes a node.
//
// Threads: any.
ThrongStatus throng_node_info(const ThrongBank *bank, ThrongHandle node, ThrongNodeInfo *info);

// Tells whether a leaf's clip has a marker with exactly that text. Every leaf has `end`.
//
// Threads: any.
ThrongStatus throng_node_has_note(const ThrongBank *bank, ThrongHandle node, ThrongText text, bool *has_note);

// Tells how a leaf's clip moves an actor from one phase to a later one, both from 0 to 1.
//
// Threads: any.
ThrongStatus throng_node_root_motion(const ThrongBank *bank,
                                     ThrongHandle node,
                                     double from,
                                     double to,
                                     ThrongRootMotion *motion);

// Gives an actor's tree, its modes and its controllers' outputs.
//
// Threads: reads the crowd.
ThrongStatus throng_tree_state(const ThrongCrowd *crowd, ThrongActor actor, ThrongTreeState *state, size_t size);

// Lists up to `capacity` of the nodes for which an actor holds state, in the tree's order and without the root.
//
// Threads: reads the crowd.
ThrongStatus throng_tree_live_nodes(const ThrongCrowd *crowd,
                                    ThrongActor actor,
                                    ThrongLiveNode *nodes,
                                    size_t capacity,
                                    size_t *count);

// Gives any node of an actor, whether it holds state or not.
//
// Threads: reads the crowd.
ThrongStatus throng_tree_live_node(const ThrongCrowd *crowd,
                                   ThrongActor actor,
                                   ThrongHandle node,
                                   ThrongLiveNode *live);

// Gives the phase of a node's clock, from 0 to 1. Every node of a sync group reads the group's.
//
// Threads: reads the crowd.
ThrongStatus throng_tree_phase(const ThrongCrowd *crowd, ThrongActor actor, ThrongHandle node, double *phase);

// Finds a graph's parameter.
//
// Threads: any.
ThrongStatus throng_graph_find_parameter(const ThrongBank *bank,
                                         ThrongHandle graph,
                                         ThrongText name,
                                         ThrongHandle *parameter);

// Finds a graph's clip node by its name or id, or by the name of a state whose pose it is.
//
// Threads: any.
ThrongStatus throng_graph_find_clip_node(const ThrongBank *bank,
                                         ThrongHandle graph,
                                         ThrongText name,
                                         ThrongHandle *node);

// Finds a state of one of a graph's machines.
//
// Threads: any.
ThrongStatus throng_graph_find_state(const ThrongBank *bank,
                                     ThrongHandle graph,
                                     ThrongText machine,
                                     ThrongText name,
                                     ThrongHandle *state);

// Lists up to `capacity` of a graph's parameters, in the order of their declaration.
//
// Threads: any.
ThrongStatus throng_graph_parameters(const ThrongBank *bank,
                                     ThrongHandle graph,
                                     ThrongParameterInfo *parameters,
                                     size_t capacity,
                                     size_t *count);

// Lists up to `capacity` of a graph's states, machine by machine.
//
// Threads: any.
ThrongStatus throng_graph_states(const ThrongBank *bank,
                                 ThrongHandle graph,
                                 ThrongStateInfo *states,
                                 size_t capacity,
                                 size_t *count);

// Gives an actor a graph, which starts afresh, in place of its clips, tree or graph. With 0 it takes the graph away.
//
// Threads: changes the crowd.
ThrongStatus throng_graph_use(ThrongCrowd *crowd, ThrongActor actor, ThrongHandle graph);

// Sets a Float of `count` actors to as many values. A graph's parameters change at once, and the next turn decides by
// them. For a later time, see `throng_command_buffer_set_time`.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_floats(ThrongSink *sink,
                                     ThrongHandle parameter,
                                     const ThrongActor *actors,
                                     const float *values,
                                     size_t count);

// Sets a Bool or a trigger of `count` actors to as many values.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_bools(ThrongSink *sink,
                                    ThrongHandle parameter,
                                    const ThrongActor *actors,
                                    const bool *values,
                                    size_t count);

// Sets an Int of `count` actors to as many values.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_ints(ThrongSink *sink,
                                   ThrongHandle parameter,
                                   const ThrongActor *actors,
                                   const int32_t *values,
                                   size_t count);

// Sets an Id of `count` actors to as many names, where 0 is none.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_ids(ThrongSink *sink,
                                  ThrongHandle parameter,
                                  const ThrongActor *actors,
                                  const ThrongHandle *values,
                                  size_t count);

// Sets a Vector of `count` actors to as many values.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_vectors(ThrongSink *sink,
                                      ThrongHandle parameter,
                                      const ThrongActor *actors,
                                      const ThrongVector *values,
                                      size_t count);

// Sets a Target of `count` actors to as many places in the world.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_targets(ThrongSink *sink,
                                      ThrongHandle parameter,
                                      const ThrongActor *actors,
                                      const ThrongVector *values,
                                      size_t count);

// Unsets a Target of `count` actors, so that the nodes which read it let go over the next turn.
//
// Threads: changes the sink.
ThrongStatus throng_graph_clear_targets(ThrongSink *sink,
                                        ThrongHandle parameter,
                                        const ThrongActor *actors,
                                        size_t count);

// Scales the time of the graphs of `count` actors by as many speeds: their clips, fades and timers, but not their hits.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_speeds(ThrongSink *sink, const ThrongActor *actors, const float *speeds, size_t count);

// Gives a clip node attack timing, in place of any other node. While it plays in a current state, each hit is one
// `THRONG_EVENT_KIND_EVENT`. Entering the state is up to the graph's gates.
//
// Threads: changes the sink.
ThrongStatus throng_graph_attack(ThrongSink *sink, ThrongActor actor, ThrongHandle node, ThrongAttack attack);

// Changes an attack's repeat time. The next hit stays where it is.
//
// Threads: changes the sink.
ThrongStatus throng_graph_set_repeat(ThrongSink *sink, ThrongActor actor, uint64_t repeat_us);

// Ends attack timing. The clip goes on from where it is at its own pace.
//
// Threads: changes the sink.
ThrongStatus throng_graph_cancel_attack(ThrongSink *sink, ThrongActor actor);

// Gives an actor's graph and its speed.
//
// Threads: reads the crowd.
ThrongStatus throng_graph_state(const ThrongCrowd *crowd, ThrongActor actor, ThrongGraphState *state, size_t size);

// Reads a parameter of any kind.
//
// Threads: reads the crowd.
ThrongStatus throng_graph_value(const ThrongCrowd *crowd,
                                ThrongActor actor,
                                ThrongHandle parameter,
                                ThrongParameterValue *value,
                                size_t size);

// Lists up to `capacity` of the states that an actor plays, machine by machine, with each one's current state last.
//
// Threads: reads the crowd.
ThrongStatus throng_graph_live_states(const ThrongCrowd *crowd,
                                      ThrongActor actor,
                                      ThrongLiveState *states,
                                      size_t capacity,
                                      size_t *count);

// Tells what a state's Enter and Exit read now.
//
// Threads: reads the crowd.
ThrongStatus throng_graph_gates(const ThrongCrowd *crowd, ThrongActor actor, ThrongHandle state, ThrongGates *gates);

// Makes a correction of a `ThrongCorrectionKind` from the names of `count` joints, or of humanoid bones after an `@`.
//
// Threads: any.
ThrongStatus throng_correction_create(const ThrongBank *bank,
                                      ThrongHandle rig,
                                      uint32_t kind,
                                      const ThrongText *joints,
                                      size_t count,
                                      ThrongCorrection **correction);

// Makes a look-at for any rig. Its `count` joints are up to 13 of a spine from the top of the hierarchy down, a head,
// and last `eyes` eyes, up to 2. `facing` is the way that the head looks in the rest pose.
//
// Threads: any.
ThrongStatus throng_correction_create_look_at(const ThrongBank *bank,
                                              ThrongHandle rig,
                                              const ThrongText *joints,
                                              size_t count,
                                              uint32_t eyes,
                                              ThrongVector facing,
                                              ThrongCorrection **correction);

// Frees a correction. Actors that were given it keep it.
//
// Threads: changes the correction.
ThrongStatus throng_correction_destroy(ThrongCorrection *correction);

// Sets a `ThrongCorrectionSetting`, for the actors that are given the correction from now on. Its range is checked then.
//
// Threads: changes the correction.
ThrongStatus throng_correction_set(ThrongCorrection *correction,
                                   uint32_t setting,
                                   float value);

// Puts the correction on one model of the actors that are given it from now on, such as a chariot's second horse. `model`
// is a place among the present `throng_span_models`; or, as at the start, `THRONG_ANY_MODEL` for the first with its rig.
//
// Threads: changes the correction.
ThrongStatus throng_correction_set_model(ThrongCorrection *correction,
                                         uint32_t model);

// Fades a footing or a ragdoll of `count` actors to a weight from 0 to 1, from the next turn on. Asking again for the
// same weight leaves a fade as it is, so this and the next two can be called every turn.
//
// Threads: changes the sink, and reads the correction.
ThrongStatus throng_crowd_correct(ThrongSink *sink,
                                  const ThrongCorrection *correction,
                                  const ThrongActor *actors,
                                  size_t count,
                                  float weight,
                                  uint64_t fade_us);

// The same for a reach or a look-at, with `count` points of the game's space. A target glides across the turn.
//
// Threads: changes the sink, and reads the correction.
ThrongStatus throng_crowd_correct_to(ThrongSink *sink,
                                     const ThrongCorrection *correction,
                                     const ThrongActor *actors,
                                     const ThrongVector *points,
                                     size_t count,
                                     float weight,
                                     uint64_t fade_us);

// The same for an override, with `count` transforms.
//
// Threads: changes the sink, and reads the correction.
ThrongStatus throng_crowd_override(ThrongSink *sink,
                                   const ThrongCorrection *correction,
                                   const ThrongActor *actors,
                                   const ThrongTransform *transforms,
                                   size_t count,
                                   float weight,
                                   uint64_t fade_us);

// Fades out all the corrections that the game has given `count` actors. Those of their graphs stay.
//
// Threads: changes the sink.
ThrongStatus throng_crowd_stop_correcting(ThrongSink *sink, const ThrongActor *actors, size_t count, uint64_t fade_us);

// Asks where the ground is, for those of `visible_count` actors that have a footing: two probes each, left and right, so
// a `capacity` of twice as many is enough. Answer with `throng_frame_set_ground`, and then plan. It ends any plan.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_ground_probes(ThrongFrame *frame,
                                        const ThrongSpan *span,
                                        uint64_t time_us,
                                        const ThrongVisible *visible,
                                        size_t visible_count,
                                        ThrongProbe *probes,
                                        size_t capacity,
                                        size_t *count);

// Answers the last probes, of which there were `count`, with the ground for each. It ends any plan.
//
// Threads: changes the frame.
ThrongStatus throng_frame_set_ground(ThrongFrame *frame, const ThrongGround *ground, size_t count);

// Gives what an actor's ragdoll asks of the physics, and lists up to `capacity` of its parts, parents first. There are
// 16 at most, and none if it has no ragdoll. It ends any plan.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_ragdoll(ThrongFrame *frame,
                                  const ThrongSpan *span,
                                  uint64_t time_us,
                                  const ThrongVisible *visible,
                                  ThrongHandover *handover,
                                  size_t size,
                                  ThrongRagdollPart *parts,
                                  size_t capacity,
                                  size_t *count);

// Returns the physics' pose of an actor's ragdoll: a transform for each of its `count` parts. The frame shows it until
// the next is given or the ragdoll ends. It ends any plan.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_set_ragdoll_pose(ThrongFrame *frame,
                                           const ThrongSpan *span,
                                           ThrongActor actor,
                                           const ThrongTransform *parts,
                                           size_t count);

// For `count` visible actors, writes as many transforms: where one joint of a rig is drawn, in the game's space and with
// every correction. It is for the eye, such as to attach a torch, and differs between CPUs. It ends any plan.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_corrected_joints(ThrongFrame *frame,
                                           const ThrongSpan *span,
                                           uint64_t time_us,
                                           ThrongHandle rig,
                                           ThrongText joint,
                                           const ThrongVisible *visible,
                                           ThrongTransform *transforms,
                                           size_t count);

// As `throng_frame_corrected_joints` for `count` actors, on the one of each actor's models that is at the place `model`,
// such as the second of two turrets with the same rig.
//
// Threads: changes the frame, and reads the span.
ThrongStatus throng_frame_corrected_model_joints(ThrongFrame *frame,
                                                 const ThrongSpan *span,
                                                 uint64_t time_us,
                                                 uint32_t model,
                                                 ThrongHandle rig,
                                                 ThrongText joint,
                                                 const ThrongVisible *visible,
                                                 ThrongTransform *transforms,
                                                 size_t count);

// Does as `throng_validator_query`, and then picks the passing variant that starts nearest to the actor and whose place
// no other has claimed. `variant` is set to a new one, or to null if there is none.
//
// Threads: changes the validator, and after the last callback the crowd.
ThrongStatus throng_object_choose(ThrongCrowd *crowd,
                                  ThrongValidator *validator,
                                  const ThrongQuery *query,
                                  const ThrongObjectRequest *request,
                                  const ThrongWorld *world,
                                  ThrongVariant **variant);

// Keeps the variant numbered `number` in the list of `throng_validator_variants`, for a game that chooses by itself.
//
// Threads: reads the validator.
ThrongStatus throng_variant_create(const ThrongValidator *validator, size_t number, ThrongVariant **variant);

// Frees a variant. An actor that plays it goes on.
//
// Threads: any, once no other call is using it.
ThrongStatus throng_variant_destroy(ThrongVariant *variant);

// Describes a variant.
//
// Threads: any.
ThrongStatus throng_variant_info(const ThrongVariant *variant, ThrongVariantInfo *info);

// Describes a variant's free end, as the world is asked about it.
//
// Threads: any.
ThrongStatus throng_variant_spot(const ThrongVariant *variant, ThrongSpot *spot, size_t size);

// Keeps a place for an actor until it releases it, claims another or is despawned.
//
// Threads: changes the crowd.
ThrongStatus throng_object_claim(ThrongCrowd *crowd, ThrongActor actor, ThrongPlace place);

// Tells whether an actor has claimed a place, and if so writes which.
//
// Threads: reads the crowd.
ThrongStatus throng_object_claimed(const ThrongCrowd *crowd, ThrongActor actor, ThrongPlace *place, bool *has_one);

// Gives the actor that has claimed a place, or 0.
//
// Threads: reads the crowd.
ThrongStatus throng_object_holder(const ThrongCrowd *crowd, ThrongPlace place, ThrongActor *holder);

// Frees an actor's place, if it has one. What it plays goes on.
//
// Threads: changes the crowd.
ThrongStatus throng_object_release(ThrongCrowd *crowd, ThrongActor actor);

// Claims a variant's place and plays it over the pose of an actor that is now at `from`. Its markers are reported, and
// its end. `throng_span_placements` has the actor on its way.
//
// Threads: changes the crowd.
ThrongStatus throng_object_play(ThrongCrowd *crowd,
                                ThrongActor actor,
                                const ThrongVariant *variant,
                                const ThrongLocation *from,
                                const ThrongObjectOptions *options);

// Fades out the variant that an actor plays or holds, with no event. Its claim stays.
//
// Threads: changes the crowd.
ThrongStatus throng_object_stop(ThrongCrowd *crowd, ThrongActor actor, const ThrongObjectOptions *options);

// Finds an actor class by the game's number for it.
//
// Threads: any.
ThrongStatus throng_object_find_class(const ThrongBank *bank, int64_t id, ThrongHandle *actor_class);

// Finds one of a helper set's leads.
//
// Threads: any.
ThrongStatus throng_object_find_lead(const ThrongBank *bank,
                                     ThrongHandle helper_set,
                                     ThrongText name,
                                     ThrongHandle *lead);

// Makes a query for an actor class. With no options it is for any fragment, on any lead that has no category.
//
// Threads: any.
ThrongStatus throng_query_create(const ThrongBank *bank,
                                 ThrongHandle actor_class,
                                 const ThrongQueryOptions *options,
                                 ThrongQuery **query);

// Frees a query.
//
// Threads: any, once no other call is using it.
ThrongStatus throng_query_destroy(ThrongQuery *query);

// Makes a validator for the classes and helper sets of a bank.
//
// Threads: any.
ThrongStatus throng_validator_create(const ThrongBank *bank, ThrongValidator **validator);

// Frees a validator.
//
// Threads: changes the validator.
ThrongStatus throng_validator_destroy(ThrongValidator *validator);

// Has `throng_validator_verify` look at these `count` classes alone.
//
// Threads: changes the validator.
ThrongStatus throng_validator_limit_to(ThrongValidator *validator, const ThrongHandle *classes, size_t count);

// Finds every variant that the object allows for the query, checks each, and tells how many pass. Claims play no part.
//
// Threads: changes the validator.
ThrongStatus throng_validator_query(ThrongValidator *validator,
                                    const ThrongQuery *query,
                                    const ThrongObject *object,
                                    const ThrongWorld *world,
                                    size_t *passing);

// Checks all that the object's helpers offer, for every class and category, and tells whether no lead is invalid.
//
// Threads: changes the validator.
ThrongStatus throng_validator_verify(ThrongValidator *validator,
                                     const ThrongObject *object,
                                     const ThrongWorld *world,
                                     bool *is_valid);

// Lists up to `capacity` of the leads of the last answer, in the order of their file.
//
// Threads: reads the validator.
ThrongStatus throng_validator_leads(const ThrongValidator *validator,
                                    ThrongLeadReport *leads,
                                    size_t capacity,
                                    size_t *count);

// Lists up to `capacity` of the variants of the last answer, passing or not.
//
// Threads: reads the validator.
ThrongStatus throng_validator_variants(const ThrongValidator *validator,
                                       ThrongVariantInfo *variants,
                                       size_t capacity,
                                       size_t *count);

// Lists up to `capacity` bytes that hold the whole crowd at its present time, with its waiting commands. They are the
// same on every platform. Each call does all the work, so a buffer that is likely to be large enough saves asking.
//
// Threads: reads the crowd.
ThrongStatus throng_crowd_snapshot(const ThrongCrowd *crowd, uint8_t *bytes, size_t capacity, size_t *count);

// Makes the crowd that a snapshot of `size` bytes was taken of. They are checked, so untrusted ones are safe. With the
// same bank it goes on with the same ids, events and hash; with patched art, things are found by their names.
//
// Threads: any.
ThrongStatus throng_crowd_restore(const ThrongBank *bank, const uint8_t *bytes, size_t size, ThrongCrowd **crowd);

// As `throng_crowd_restore`, for a bank that may lack things which actors need. `options` may be null.
//
// Threads: any.
ThrongStatus throng_crowd_restore_with(const ThrongBank *bank,
                                       const uint8_t *bytes,
                                       size_t size,
                                       const ThrongRestoreOptions *options,
                                       ThrongCrowd **crowd);

// Makes a crowd that is the same as another, but has no events.
//
// Threads: reads the source.
ThrongStatus throng_crowd_clone(const ThrongCrowd *source, ThrongCrowd **crowd);

// Makes a crowd the same as another, for rollback, and leaves it no events. Once it has the room, this allocates nothing.
//
// Threads: changes the crowd, and reads the source.
ThrongStatus throng_crowd_copy(ThrongCrowd *crowd,
                               const ThrongCrowd *source);

// Moves a crowd to a bank whose art has changed, with its actors' states and hit times, and leaves it no events. Actors
// and masks stay valid. The old bank's handles are refused from then on, so look them up again. If the bank lacks
// something that an actor needs, the crowd stays as it was.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_move_to(ThrongCrowd *crowd, const ThrongBank *bank);

// As `throng_crowd_move_to`, for a bank that may lack things which actors need. `options` may be null.
//
// Threads: changes the crowd.
ThrongStatus throng_crowd_move_to_with(ThrongCrowd *crowd, const ThrongBank *bank, const ThrongRestoreOptions *options);

// Compares snapshots of `first_size` and `second_size` bytes, and lists up to `capacity` bytes of a sentence that names
// the first actor and field in which they differ. It is UTF-8 with no NUL, and is empty if they hold the same.
//
// Threads: any.
ThrongStatus throng_snapshot_difference(const uint8_t *first,
                                        size_t first_size,
                                        const uint8_t *second,
                                        size_t second_size,
                                        char *text,
                                        size_t capacity,
                                        size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* THRONG_H */

#ifndef THRONG_TEXT_H
#define THRONG_TEXT_H

// The text of a string that ends in a NUL.
static inline ThrongText throng_text(const char *string) {
    ThrongText text = {string, string ? strlen(string) : 0};
    return text;
}

#endif  // THRONG_TEXT_H
