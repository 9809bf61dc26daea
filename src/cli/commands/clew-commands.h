/* The subcommands, one file each. */
#pragma once

#include "clew-cli.h"

extern const ClewCommand clew_attach_command;
extern const ClewCommand clew_check_command;
extern const ClewCommand clew_convert_command;
extern const ClewCommand clew_diff_command;
extern const ClewCommand clew_events_command;
extern const ClewCommand clew_infer_command;
extern const ClewCommand clew_info_command;
extern const ClewCommand clew_loops_command;
extern const ClewCommand clew_match_command;
extern const ClewCommand clew_ps_command;
extern const ClewCommand clew_relay_command;
extern const ClewCommand clew_render_command;
extern const ClewCommand clew_matrix_command;
extern const ClewCommand clew_replay_command;
extern const ClewCommand clew_record_command;
extern const ClewCommand clew_stacks_command;
extern const ClewCommand clew_top_command;
extern const ClewCommand clew_view_command;
extern const ClewCommand clew_waits_command;
