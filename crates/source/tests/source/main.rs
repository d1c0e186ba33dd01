//! The tests read small providers of their own, in real git repositories.

mod bad_input;
mod fixes;
mod index;
mod reproduce;
mod support;
mod suspects;
