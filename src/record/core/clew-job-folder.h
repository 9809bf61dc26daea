/* Chooses the folder that this rank's job records into. */
#pragma once

#include "clew-format.h"

/* Enters the first folder that no other job of the command has taken, and makes room in it for the
 * rank of @header. Only now does `--force` remove an older recording. */
void clew_job_folder_claim (const ClewFileHeader *header);
