#pragma once

namespace skytune {

/// Thrown where the harness notices SIGINT or SIGTERM, so that it can tidy up before it dies.
struct Interrupted {
  int signal;
};

/// From now on, those signals interrupt system calls and are kept for throw_if_interrupted().
void catch_interrupts();
void throw_if_interrupted();

}  // namespace skytune
