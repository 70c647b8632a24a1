#!/bin/bash
# From the checkout: sbatch configs/slurm.sbatch [CONFIG [overrides]]
#SBATCH --job-name=equisolve
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Two minutes before the time limit, ask the ranks to save and stop.
#SBATCH --signal=TERM@120
set -u

# Pre-emption signals this shell too. It must outlive the ranks, so that they can finish saving.
trap : TERM

# A requeued job keeps its id, so it finds its own folder, which all nodes must share.
# --wait ends the other ranks if one crashes, without cutting short an orderly stop.
srun --kill-on-bad-exit=0 --wait=120 "${EQUISOLVE:-.venv/bin/equisolve}" train \
    --config "${1:-configs/cube/gpu.yaml}" \
    --resume "runs/slurm-$SLURM_JOB_ID" \
    --trainer.num_nodes "$SLURM_NNODES" \
    --trainer.devices "$SLURM_NTASKS_PER_NODE" \
    "${@:2}"
status=$?

# 75 means "stopped by a signal, with a checkpoint saved". After an error, the job stays failed.
if [ "$status" -eq 75 ]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
