//! The planner's rules one by one, and what must hold for every resource in the catalog.

mod life_cycles;
mod recordings;
mod rules;
mod slots;
mod story;
mod sweeps;
mod unkeyed;
