/*
 * Hands a plan to Slurm: a job array with a task for each subject, so that runs to be compared share one GPU,
 * and a job that writes FOLDER/report once every task has ended, however it ended.
 */
#ifndef UMSCOPE_COLLECT_COLLECTION_SLURM_H
#define UMSCOPE_COLLECT_COLLECTION_SLURM_H

#include "collect/collection/plan.h"

struct slurm_request {
    const char *program;        /* umscope, as the nodes find it */
    struct text task_options;   /* for the shell that runs `umscope collect`, beyond what the plan says */
    struct text report_options; /* likewise, for `umscope report` */
    struct words sbatch; /* --name=value options for both jobs; requests for GPUs go to the array alone */
    struct words report_sbatch; /* for the report job, after those */
};

struct slurm_job {
    const char *script_name; /* in FOLDER/logs */
    struct text script;
    struct words submission; /* the sbatch command */
    char *id;                /* once submitted */
};

struct slurm_jobs {
    struct slurm_job array;
    struct slurm_job report; /* until the array is submitted, its dependency names ARRAY_JOB_ID */
};

/* Touches nothing. Always free the jobs. */
bool slurm_prepare(const struct collection *collection, const struct slurm_request *request,
                   struct slurm_jobs *jobs, struct error *error);
/* Writes the scripts and submits them. After a failure, the array's id is set if it was queued. */
bool slurm_submit(const struct collection *collection, struct slurm_jobs *jobs, struct error *error);
void slurm_request_free(struct slurm_request *request);
void slurm_jobs_free(struct slurm_jobs *jobs);

#endif
