/* Stands in for a library of the CUDA runtime. */
INPUT(librvsimt-cuda.so)
