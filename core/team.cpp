#include "core/team.h"

namespace skytune {
namespace {

constinit Team alone;
constinit Team* joined = &alone;

}  // namespace

Team& Team::current() { return *joined; }

void Team::join(Team& team) { joined = &team; }

}  // namespace skytune
