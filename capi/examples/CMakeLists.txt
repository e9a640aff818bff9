# cmake -S capi/examples -B build -DCMAKE_PREFIX_PATH=FOLDER && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(Lockstep CXX)

find_package(Throng 0.1 REQUIRED)
find_package(Threads REQUIRED)

set(THRONG_LIBRARY Throng::static CACHE STRING "Throng::static or Throng::shared")

add_executable(lockstep lockstep.cpp)
target_compile_features(lockstep PRIVATE cxx_std_17)
target_link_libraries(lockstep PRIVATE ${THRONG_LIBRARY} Threads::Threads)
