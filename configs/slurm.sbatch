#!/bin/bash
# From the checkout: sbatch configs/slurm.sbatch [CONFIG [overrides]]
# For a study, with one task for each trial: sbatch --array=0-11 -N1 --ntasks-per-node=1 --gpus-per-node=1 configs/slurm.sbatch STUDY
#SBATCH --job-name=equisolve
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Two minutes before the time limit, ask the ranks to save and stop. This signal does not reach the shell.
#SBATCH --signal=USR1@120
set -u

# scancel and pre-emption do signal this shell. It must outlive the ranks, so that they can finish saving.
ended=
trap 'ended=yes' TERM

# A requeued job keeps its id, so it finds its own folder, which all nodes must share.
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
    job="${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
    command=(study --config "${1:?name a study}" --trial "$SLURM_ARRAY_TASK_ID")
else
    job=$SLURM_JOB_ID
    command=(train --config "${1:-configs/cube/gpu.yaml}" --resume "runs/slurm-$job"
        --trainer.num_nodes "$SLURM_NNODES" --trainer.devices "$SLURM_NTASKS_PER_NODE")
fi
# --wait ends the other ranks if one crashes, without cutting short an orderly stop. A study's rank 0 goes on alone.
srun --kill-on-bad-exit=0 --wait="$([ "${command[0]}" = train ] && echo 120 || echo 0)" \
    "${EQUISOLVE:-.venv/bin/equisolve}" "${command[@]}" "${@:2}"
status=$?

# 75 means "stopped by a signal, with a checkpoint saved". Only the time limit calls for a requeue: a cancelled
# job stays cancelled, SLURM requeues a pre-empted one itself, and after an error the job stays failed.
if [ "$status" -eq 75 ] && [ -z "$ended" ]; then
    scontrol requeue "$job"
fi
exit "$status"
