//! What every actor can do, whatever its body and its driver. Each promise is tested on all of them.

mod aim;
mod attachment;
mod banks;
mod bodies;
mod buffers;
mod curves;
mod doll;
mod drivers;
mod open_pose;
mod overlays;
mod own_driver;
mod real_art;
mod time_scale;
