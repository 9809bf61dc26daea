/* The subcommands, one file each. */
#pragma once

#include "clew-cli.h"
